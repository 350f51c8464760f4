"""Turns a syntax tree into an outline, leaving out all that a formatter may add or take away.

Commas, semicolons and optional parentheses are dropped. What they meant is kept by a token at the
end of each operation, tuple and block, so `(a + b) * c` still differs from `a + b * c`.
"""

import re
from typing import TYPE_CHECKING

from thoughtlog.adapters.workspace.declarations import (
    FUNCTIONS,
    NAME,
    NO_QUALIFIER,
    QUALIFIED,
    STRING_TEXT,
    Around,
    defined_by,
    is_only_a_hint,
    key_of,
    name_of,
    parameters_in,
    text_of,
    value_of,
)
from thoughtlog.adapters.workspace.grammars import Grammar, grammar_of, is_python, kinds, parsed
from thoughtlog.adapters.workspace.outline import STRING, Outline, Scope, plain_number, text_outline
from thoughtlog.adapters.workspace.typing_names import typing_imports

if TYPE_CHECKING:
    from tree_sitter import Node

_SKIPPED = kinds(", ; comment line_comment block_comment line_continuation empty_statement")
_OPTIONAL_PARENTHESES = kinds("""parenthesized_expression parenthesized_type tuple tuple_pattern
    import_from_statement future_import_statement with_clause formal_parameters
    parenthesized_list_splat""")
_TUPLES = kinds("tuple tuple_pattern expression_list pattern_list subscript")
_CLOSED = kinds("""block binary_operator boolean_operator unary_operator not_operator lambda
    comparison_operator conditional_expression await binary_expression unary_expression
    ternary_expression await_expression arrow_function as_expression""")
_STRINGS = kinds("""string concatenated_string template_string string_literal raw_string_literal
    interpreted_string_literal""")
_NUMBERS = kinds("""integer float number int_literal float_literal integer_literal number_literal
    decimal_integer_literal decimal_floating_point_literal hex_integer_literal""")
_RUN = FUNCTIONS | kinds("preproc_def preproc_function_def")
_PARAMETER_LISTS = kinds("parameters formal_parameters parameter_list")
_SETTINGS = kinds("""assignment default_parameter typed_default_parameter keyword_argument pair
    variable_declarator assignment_expression assignment_pattern object_assignment_pattern
    required_parameter optional_parameter field_definition public_field_definition enum_assignment
    const_spec var_spec const_item static_item let_declaration init_declarator enumerator
    preproc_def optional_parameter_declaration""")
_IMPORTS = kinds("import_statement import_from_statement")
_ENTRIES = kinds("pair keyword_argument")
_NOTED = FUNCTIONS | _CLOSED | _TUPLES | _PARAMETER_LISTS | _SETTINGS | {"type"}
_OPTIONAL = kinds("expression_statement argument_list arguments jsx_expression")
_RESPELT = _NUMBERS | kinds("| & jsx_text preproc_arg regex_flags shorthand_property_identifier")
_HINTED = kinds("typed_parameter typed_default_parameter function_definition assignment")
_DEFINERS = [["Object", ".", name] for name in ("assign", "defineProperties", "defineProperty")]
_ESCAPE = re.compile(r"\\(?:[\"']|x\w\w|u\w{4}|U\w{8}|N\{[^}]*\}|.)")


def outline_of(path: str, data: bytes, word: str = "") -> Outline:
    """With a `word`, it may hold only the symbols that have that among the parts of their names."""
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if (grammar := grammar_of(path)) is None:
        return text_outline(path, text)
    source, root = parsed(grammar, text.encode())
    reader = _Reader(grammar, source, root.has_error)
    try:
        if word and not root.has_error:
            reader.outline.is_partial = True
            reader.seek([root], "", word)
        else:
            reader.read([root], "")
    except RecursionError:
        return text_outline(path, text)
    # A key that a literal gives that name keeps its span, and so its digest.
    reader.outline.keys |= {
        n: one for n, one in reader.added.items() if n not in reader.outline.keys
    }
    if is_python(path) and not root.has_error:
        imports = (node.text or b"" for node in root.children if node.type in _IMPORTS)
        for statement in imports:
            reader.outline.typing_imports.update(typing_imports(statement.decode()))
    return reader.outline


class _Reader:
    def __init__(self, grammar: Grammar, source: bytes, has_error: bool) -> None:
        self.outline = Outline(is_code=True)
        self.added: dict[str, Scope] = {}
        """The members that `Object.assign` and the like give to an object, under its name."""
        self._grammar = grammar
        self._defining = grammar.definitions | grammar.variables
        self._noted = self._defining | _NOTED
        """The branches that are more than their children."""
        self._source = source
        self._tokens = self.outline.tokens
        self._lines = self.outline.lines
        self._owner: tuple[str, ...] = ()
        self._holder: tuple[str, ...] = ()
        """Like `_owner`, with the keys that are no symbols."""
        self._in_function = False
        self._has_error = has_error
        self._line, self._line_end = 1, -1
        """The last line on which a token began, and the byte at which it ends."""

    def read(self, nodes: list["Node"], parent: str) -> None:
        """It runs for every node of a file, so the common cases make no further call."""
        for node in nodes:
            kind = node.type
            if self._has_error and node.has_error and (node.is_error or node.is_missing):
                self.outline.syntax_errors += 1
            if kind in _SKIPPED:
                continue
            if node.child_count:
                if kind in _STRINGS and parent != "predefined_type":
                    self._string(node)
                elif kind in _OPTIONAL and self._is_optional(node, kind, parent):
                    continue
                elif kind in self._noted:
                    self._branch(node, kind, parent)
                elif kind == "arguments" and self._tokens[-3:] in _DEFINERS:
                    self._definer(node)
                else:
                    self.read(node.children, kind)
            elif kind in _RESPELT:
                self._respelt(node, kind, parent)
            elif not (parent in _OPTIONAL_PARENTHESES and kind in ("(", ")")):
                start, end = node.byte_range
                if start < end:
                    if start > self._line_end:
                        self._enter_line(node, start)
                    self._tokens.append(self._source[start:end].decode("utf-8", "replace"))
                    self._lines.append(self._line)

    def seek(self, nodes: list["Node"], parent: str, word: str) -> None:
        """Reads only the definitions of `word`, and enters only the nodes whose text has it."""
        spelt = word.encode(errors="replace")
        for node in nodes:
            if self._source.find(spelt, *node.byte_range) < 0 or not node.child_count:
                continue
            if (kind := node.type) in _OPTIONAL and self._is_optional(node, kind, parent):
                continue
            name = self._name_defined(node, parent) if kind in self._defining else ()
            if word in name:
                if parent == "decorated_definition":
                    self.read(nodes[:-1], parent)
                self.read([node], parent)
            else:
                owner, in_function = self._owner, self._in_function
                self._owner, self._in_function = owner + name, in_function or kind in FUNCTIONS
                self.seek(node.children, kind, word)
                self._owner, self._in_function = owner, in_function

    def _respelt(self, node: "Node", kind: str, parent: str) -> None:
        if kind in ("|", "&") and parent.endswith("_type") and not node.prev_named_sibling:
            return
        text = text_of(node)
        if kind in _NUMBERS:
            text = plain_number(text)
            if kind == "float":
                self._add("/float", node)
        elif kind in ("jsx_text", "preproc_arg"):
            for word in re.findall(r"\w+|\S", text):
                self._add(word, node)
            return
        elif kind == "regex_flags":
            text = "".join(sorted(text))
        if text:
            self._add(text, node)
        if kind == "shorthand_property_identifier" and not self._in_function:
            self._note(self.outline.keys, (*self._holder, text), node, len(self._tokens) - 1)

    def _is_optional(self, node: "Node", kind: str, parent: str) -> bool:
        """A docstring, the `()` of `class A()` and `new A()`, or a space in JSX."""
        if kind == "expression_statement":
            return node.named_child_count == 1 and node.named_children[0].type in _STRINGS
        if kind in ("argument_list", "arguments"):
            return parent in ("class_definition", "new_expression") and node.child_count == 2
        return kind == "jsx_expression" and text_of(node) in ('{" "}', "{' '}")

    def _branch(self, node: "Node", kind: str, parent: str) -> None:
        start, owner, in_function = len(self._tokens), self._owner, self._in_function
        name = self._name_defined(node, parent) if kind in self._defining else ()
        holder = self._holder
        key = key_of(node) if kind in _ENTRIES and not in_function else ""
        self._owner += name
        self._holder += (key,) if key else name
        self._in_function = in_function or kind in FUNCTIONS
        self.read(node.children, kind)
        if kind in _CLOSED and len(self._tokens) > start:
            if not _continues_chain(node):
                self._close(f"/{kind}")
        elif kind in _TUPLES and parent != "delete_statement" and _is_tuple(node):
            self._close("/tuple")
        elif kind in _PARAMETER_LISTS:
            names = (found for child in node.named_children for found in parameters_in(child))
            self.outline.roles += ((start, found, None) for found in names)
        elif kind in _SETTINGS:
            self._setting(node, start)
        elif kind == "type" and parent in _HINTED and in_function and is_only_a_hint(node):
            self.outline.hints.update(range(start - 1, len(self._tokens)))
        if name:
            self._define(node, start, parent)
        if key and not (name and ".".join(self._holder) == ".".join(self._owner)):
            self._note(self.outline.keys, self._holder, node, start)
        self._owner, self._holder, self._in_function = owner, holder, in_function

    def _definer(self, arguments: "Node") -> None:
        """Reads those of `Object.assign(A.prototype, {b: …})` or the like, and notes `A.b`."""
        start, is_single = len(self._tokens), self._tokens[-1] == "defineProperty"
        given = [one for one in arguments.named_children if one.type not in _SKIPPED]
        target = text_of(given[0]) if given else ""
        is_local = self._in_function and not target.endswith(".prototype")
        owner = [part for part in target.split(".") if part not in NO_QUALIFIER]
        if is_local or not (owner and given[1:] and QUALIFIED.fullmatch(target)):
            self.read(arguments.children, "arguments")
            return

        def note(named: "Node | None", node: "Node", start: int) -> None:
            if named and NAME.fullmatch(name := text_of(named).strip("\"'")):
                self._note(self.added, (*owner, name), node, start)

        for argument in arguments.children:
            if is_single or argument.type != "object":
                self.read([argument], "arguments")
                continue
            for entry in argument.children:
                start = len(self._tokens)
                self.read([entry], "object")
                note(name_of(entry) or entry, entry, start)
        if is_single and given[1].type == "string":
            note(given[1], arguments, start)

    def _define(self, node: "Node", start: int, parent: str) -> None:
        if parent == "decorated_definition" and node.parent:
            first = node.parent.start_point[0] + 1
            while start and self._lines[start - 1] >= first:
                start -= 1
        scope = self._note(self.outline.symbols, self._owner, node, start)
        scope.is_type = node.type not in _RUN and node.type not in self._grammar.variables

    def _note(
        self, scopes: dict[str, Scope], parts: tuple[str, ...], node: "Node", start: int
    ) -> Scope:
        name = ".".join(parts)
        scope = scopes.setdefault(name, Scope(self.outline, name, node.start_point[0] + 1, []))
        scope.spans.append((start, len(self._tokens)))
        return scope

    def _name_defined(self, node: "Node", parent: str) -> tuple[str, ...]:
        return defined_by(node, parent, Around(self._grammar, self._in_function, bool(self._owner)))

    def _setting(self, node: "Node", start: int) -> None:
        """Notes a name that is set to one literal."""
        named, value = name_of(node), value_of(node)
        if named is None or value is None or value.descendant_count > 4:
            return
        if value.type in _STRINGS:
            literal = self._tokens[-1].removeprefix(STRING)
        else:
            literal = plain_number(text_of(value).strip())
        if names := NAME.findall(text_of(named)):
            self.outline.roles.append((start, names[-1], literal))

    def _string(self, node: "Node") -> None:
        """One token for each stretch of text, however it is quoted, escaped or split over lines."""
        is_key = self._grammar.module.endswith("script") and _is_key(node)
        text = ""
        for piece in node.named_children if node.type == "concatenated_string" else [node]:
            is_format = False
            if piece.type not in _STRINGS:
                self.read([piece], "string")
                continue
            for part in piece.named_children:
                if part.type in STRING_TEXT:
                    own = _ESCAPE.sub(_plain_escape, text_of(part))
                    text += own.replace("{{", "{").replace("}}", "}") if is_format else own
                elif part.type == "string_start":
                    prefix = text_of(part).lower()
                    is_format = "f" in prefix
                    if "b" in prefix and not text:
                        self._add("/bytes", part)
                elif part.type in ("interpolation", "template_substitution", "template_type"):
                    self._add(STRING + text, part)
                    self.read([part], "string")
                    text = ""
        self._add(text if is_key else STRING + text, node)

    def _add(self, token: str, node: "Node") -> None:
        if (start := node.start_byte) > self._line_end:
            self._enter_line(node, start)
        self._tokens.append(token)
        self._lines.append(self._line)

    def _enter_line(self, node: "Node", start: int) -> None:
        end = self._source.find(b"\n", start)
        self._line, self._line_end = node.start_point[0] + 1, len(self._source) if end < 0 else end

    def _close(self, token: str) -> None:
        self._tokens.append(token)
        self._lines.append(self._line)


def _is_key(node: "Node") -> bool:
    """JavaScript's formatters add and remove the quotes of a property's name."""
    parent = node.parent
    return parent is not None and node in map(
        parent.child_by_field_name, ("key", "name", "property")
    )


def _continues_chain(node: "Node") -> bool:
    """Prettier writes `a && (b && c)` as `a && b && c`."""
    operator = node.child_by_field_name("operator")
    if operator is None or operator.type not in ("&&", "||", "??"):
        return False
    outer = node.parent
    while outer and outer.type == "parenthesized_expression":
        outer = outer.parent
    around = outer.child_by_field_name("operator") if outer else None
    return around is not None and around.type == operator.type


def _is_tuple(node: "Node") -> bool:
    return node.child_count == 2 or any(child.type == "," for child in node.children)


def _plain_escape(escape: re.Match[str]) -> str:
    text = escape[0]
    return text[1] if text[1] in "\"'" else text[:2] + text[2:].lower()
