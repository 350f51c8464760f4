"""The languages with symbols: their parsers, and which of their nodes define one."""

import re
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_TREES_KEPT = 4
_GENERIC_SIGNATURE = re.compile(rb"^([ \t]+)(?=<)", re.MULTILINE)


class Grammar(NamedTuple):
    module: str
    definitions: frozenset[str]
    """Nodes that are symbols wherever they stand."""
    variables: frozenset[str]
    """Nodes that are symbols outside functions, or when their value is a function."""
    entry: str = "language"


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


_PYTHON = Grammar(
    "tree_sitter_python",
    kinds("function_definition class_definition"),
    kinds("assignment type_alias_statement"),
)
_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    kinds("""function_declaration generator_function_declaration function_expression class
        class_declaration abstract_class_declaration method_definition function_signature
        interface_declaration type_alias_declaration enum_declaration internal_module
        abstract_method_signature"""),
    kinds("""variable_declarator assignment_expression field_definition public_field_definition
        pair property_signature method_signature enum_assignment"""),
)
_TYPESCRIPT = _JAVASCRIPT._replace(module="tree_sitter_typescript", entry="language_typescript")
_GO = Grammar(
    "tree_sitter_go",
    kinds("function_declaration method_declaration type_spec type_alias"),
    kinds("const_spec var_spec field_declaration method_elem"),
)
_RUST = Grammar(
    "tree_sitter_rust",
    kinds("""function_item function_signature_item struct_item enum_item union_item trait_item
        impl_item mod_item type_item macro_definition"""),
    kinds("const_item static_item field_declaration enum_variant"),
)
_JAVA = Grammar(
    "tree_sitter_java",
    kinds("""class_declaration interface_declaration enum_declaration record_declaration
        annotation_type_declaration method_declaration constructor_declaration"""),
    kinds("field_declaration constant_declaration enum_constant"),
)
_C = Grammar(
    "tree_sitter_c",
    kinds("""function_definition struct_specifier class_specifier enum_specifier union_specifier
        type_definition alias_declaration namespace_definition preproc_def preproc_function_def"""),
    kinds("declaration field_declaration enumerator"),
)
_BY_SUFFIX = {
    suffix: grammar
    for suffixes, grammar in {
        "py pyi pyw": _PYTHON,
        "js mjs cjs jsx": _JAVASCRIPT,
        "ts mts cts": _TYPESCRIPT,
        "tsx": _TYPESCRIPT._replace(entry="language_tsx"),
        "go": _GO,
        "rs": _RUST,
        "java": _JAVA,
        "c": _C,
        "h cc cpp cxx hh hpp hxx": _C._replace(module="tree_sitter_cpp"),
    }.items()
    for suffix in suffixes.split()
}


def grammar_of(path: str) -> Grammar | None:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None


def is_python(path: str) -> bool:
    return grammar_of(path) is _PYTHON


@cache
def language(grammar: Grammar) -> "Language":
    from tree_sitter import Language

    return Language(getattr(import_module(grammar.module), grammar.entry)())


@lru_cache(_TREES_KEPT)
def parsed(grammar: Grammar, source: bytes) -> tuple[bytes, "Node"]:
    from tree_sitter import Parser

    parser = Parser(language(grammar))
    root = parser.parse(source).root_node
    if root.has_error and grammar.module == "tree_sitter_typescript":
        # This grammar needs a semicolon before a call signature that starts with `<T>`.
        mended = _GENERIC_SIGNATURE.sub(rb"\1;", source)
        if not (again := parser.parse(mended).root_node).has_error:
            return mended, again
    return source, root
