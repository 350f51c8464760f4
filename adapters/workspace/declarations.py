"""What a node of a syntax tree declares: a symbol, a key, parameters or a mere type hint."""

import re
from typing import TYPE_CHECKING, NamedTuple

from thoughtlog.adapters.workspace.grammars import Grammar, kinds

if TYPE_CHECKING:
    from tree_sitter import Node

STRING_TEXT = kinds("""string_content string_fragment escape_sequence multiline_string_fragment
    interpreted_string_literal_content raw_string_literal_content raw_string_content
    html_character_reference""")
_QUOTES = kinds("string_start string_end")
FUNCTIONS = kinds("""function_definition function_declaration generator_function_declaration
    function_expression generator_function arrow_function method_definition method_declaration
    constructor_declaration function_item func_literal lambda""")
_KEY_NAMES = kinds("identifier property_identifier attribute integer number")
_IGNORES_HINTS = re.compile(
    r"@(?:\w+\.)*(?:(?:cached_)?property|setter|(?:static|class|abstract)method|overload|override"
    r"|(?:async)?contextmanager|final|(?:lru_)?cache|wraps)\b"
)
_NAME_FIELDS = ("name", "left", "pattern", "key", "property", "declarator")
NAME = re.compile(r"[#~]?[^\W\d][\w$]*|\$[\w$]*")
QUALIFIED = re.compile(r"[\w$#~]+(?:(?:\.|::)[\w$#~]+)*")
NO_QUALIFIER = frozenset({"module", "exports", "prototype", "this"})


class Around(NamedTuple):
    """Where a node stands."""

    grammar: Grammar
    in_function: bool
    has_owner: bool


def defined_by(node: "Node", parent: str, around: Around) -> tuple[str, ...]:
    """The parts of the name that a node defines, if it is a symbol."""
    kind, (grammar, in_function, has_owner) = node.type, around
    if kind in grammar.variables:
        value = value_of(node)
        is_function = value is not None and value.type in FUNCTIONS
        is_local = in_function or (kind == "pair" and not has_owner)
        if (is_local and not is_function) or _is_export(node):
            return ()
    if kind.endswith("_specifier") and not node.child_by_field_name("body"):
        return ()
    if kind in ("function_expression", "class") and _is_assigned(node, parent, around):
        return ()
    named = node.child_by_field_name("type") if kind == "impl_item" else name_of(node)
    text = re.sub(r"<.*>|[\"'\s]", "", text_of(named)) if named else ""
    if not QUALIFIED.fullmatch(text):
        return ()
    parts = re.split(r"\.|::", text)
    if len(parts) > 1:
        parts = [part for part in parts if part not in NO_QUALIFIER]
    if receiver := node.child_by_field_name("receiver"):
        parts[:0] = NAME.findall(text_of(receiver).partition("[")[0])[-1:]
    return tuple(parts)


def _is_export(node: "Node") -> bool:
    """`exports.f = f` defines nothing."""
    named, value = name_of(node), value_of(node)
    if node.type != "assignment_expression":
        return False
    return bool(named and value and text_of(named).endswith(f".{text_of(value)}"))


def _is_assigned(node: "Node", parent: str, around: Around) -> bool:
    """In `const f = function g() {}`, the symbol is `f`."""
    is_value = parent in around.grammar.variables
    return bool(is_value and node.parent and defined_by(node.parent, "", around))


def parameters_in(node: "Node") -> list[str]:
    if node.type.endswith(("identifier", "identifier_pattern")):
        return [text_of(node)]
    if named := name_of(node):
        return parameters_in(named)
    inner = node.named_children
    inner = inner[:1] if node.type == "typed_parameter" else inner
    return [name for child in inner for name in parameters_in(child)]


def key_of(entry: "Node") -> str:
    """That of `{"a": 1}` or `dict(a=1)`. Empty if it is computed."""
    key, around = name_of(entry), entry.parent
    if key is None or around is None or around.type == "dictionary_comprehension":
        return ""
    if entry.type == "keyword_argument":
        called = around.prev_sibling
        return text_of(key) if called and text_of(called).endswith(("dict", "Dict")) else ""
    if key.type == "string":
        parts = [part for part in key.named_children if part.type not in _QUOTES]
        is_plain = all(part.type in STRING_TEXT for part in parts)
        return "".join(map(text_of, parts)) if is_plain else ""
    return re.sub(r"\s", "", text_of(key)) if key.type in _KEY_NAMES else ""


def is_only_a_hint(node: "Node") -> bool:
    """A decorator such as a web route may act on it, as may whatever reads its `Annotated`."""
    if "Annotated" in text_of(node):
        return False
    function = node.parent
    while function and function.type != "function_definition":
        if function.type == "class_definition":
            return False
        function = function.parent
    decorator = function.prev_named_sibling if function else None
    while decorator and decorator.type in ("decorator", "comment"):
        if decorator.type == "decorator" and not _IGNORES_HINTS.match(text_of(decorator)):
            return False
        decorator = decorator.prev_named_sibling
    return True


def name_of(node: "Node") -> "Node | None":
    """The node of the name that `node` declares, through C's nested declarators."""
    named = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    while named is not None and named.type.endswith("declarator"):
        named = name_of(named) or next(iter(named.named_children), None)
    return named


def value_of(node: "Node") -> "Node | None":
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    while value and value.type == "parenthesized_expression" and value.named_child_count:
        value = value.named_children[-1]
    return value


def text_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
