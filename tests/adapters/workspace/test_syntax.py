import pytest

from thoughtlog.adapters.workspace import files
from thoughtlog.adapters.workspace.syntax import outline_of

SYMBOLS = {
    "a.py": (
        "X: int = 1\nclass A:\n  @property\n  def f(self):\n    local = 1\nasync def g(): ...",
        "X A A.f g",
    ),
    "a.js": (
        "const f = () => { const local = 1 }\nclass A { m() {} #p = 1 }\n"
        "A.prototype.n = function n() {}\nexports.g = function () {}\n"
        "module.exports = function main() {}\nconst o = { k() {} }",
        "f A A.m A.#p A.n g main o o.k",
    ),
    "a.ts": (
        "interface I { p: string }\ntype T = 1\nenum E { A = 1 }\nnamespace N { function f() {} }",
        "I I.p T E E.A N N.f",
    ),
    "a.tsx": ("export const View = (p: P) => <b>{p.x}</b>", "View"),
    "a.go": (
        "package a\nconst Max = 1\ntype Pool struct { size int }\n"
        "func (p *Pool[T]) Get() { var local int }\nfunc New() {}",
        "Max Pool Pool.size Pool.Get New",
    ),
    "a.rs": (
        "const MAX: u8 = 1;\nstruct Pool<T> { size: T }\nimpl<T> Drop for Pool<T> { fn drop() {} }",
        "MAX Pool Pool.size Pool.drop",
    ),
    "A.java": ("class A { int size = 1; A() {} void get() { int local; } }", "A A.size A.A A.get"),
    "a.c": (
        "#define MAX 1\nstruct pool { int size; };\nchar *get(struct pool *p) { int local; }",
        "MAX pool pool.size get",
    ),
    "a.cpp": (
        "namespace db { class Pool { int get(); }; int Pool::put(int &a) { return 1; } }",
        "db db.Pool db.Pool.get db.Pool.put",
    ),
}


def digest(path, text):
    outline = outline_of(path, text.encode())
    assert not outline.syntax_errors
    return outline.whole.digest


@pytest.mark.parametrize("path", SYMBOLS)
def test_each_language_has_its_symbols(path):
    text, names = SYMBOLS[path]
    assert set(outline_of(path, f"{text}\n".encode()).symbols) == set(names.split())


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "def f(a,b):\n  'Doc.'\n  return a,b", "def f(\n\ta, b,\n):\n\treturn (a, b) # c"),
        ("a.py", "x = u'it\\'s' 'ok'", 'x = ("it\'sok")'),
        ("a.py", "x = f'{a+b}' '{'", 'x = f"{a + b}{{"'),
        ("a.py", "class A():\n  x = 0XFF + 1E3 + .5", "class A:\n  x = 0xff + 1e3 + 0.5"),
        ("a.py", "for (a, b) in c: del (a, b)", "for a, b in c:\n  del a, b"),
        ("a.py", "with a as b, c as d: pass", "with (\n  a as b,\n  c as d,\n):\n  pass"),
        ("a.py", "x = 1\ny = 2\n", "\ufeffx = 1\r\ny = 2\r\n"),
        ("a.js", "f(x => new A, {'a': 1.50});", "f((x) => new A(), { a: 1.5, })"),
        ("a.js", "x = a && (b && c)", "x = a && b && c"),
        (
            "a.ts",
            "type A = | 'a' | 'b'; interface I {a: 1, b: 2}",
            "type A = 'a' | 'b'\ninterface I {a: 1; b: 2;}",
        ),
        ("a.tsx", "x = <b>one two <i/></b>", "x = (<b>\n one\n two{' '}\n<i /></b>)"),
        ("a.js", "x = /a/gi", "x = /a/ig"),
        (
            "a.ts",
            "interface F {\n (a): A\n <T>(b: T): T\n}",
            "interface F { (a): A; <T>(b: T): T }",
        ),
        ("a.json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'),
        ("a.yml", "a: 'b' # why", 'a:   "b"'),
    ],
)
def test_layout_comments_and_docstrings_leave_the_digest_alone(path, one, other):
    assert digest(path, one) == digest(path, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "x = a[1,]", "x = a[1]"),
        ("a.py", "x = 1", "x = 1.0"),
        ("a.py", "x = 'a'", "x = b'a'"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = ['a', 'b']", "x = ['a' 'b']"),
        ("a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
        ("a.js", "x = !(a && b)", "x = !a && b"),
        ("a.js", "x = {a: 'b'}", "x = {a: b}"),
        ("a.go", 'package a\nvar x = "a"\n', 'package a\nvar x = "b"\n'),
        ("a.rs", 'const X: &str = "a";', 'const X: &str = "b";'),
        ("A.java", 'class A { String x = "a"; }', 'class A { String x = "b"; }'),
        ("a.c", 'char *x = "a" B "c";', 'char *x = "a" D "c";'),
    ],
)
def test_a_change_of_meaning_changes_the_digest(path, one, other):
    assert digest(path, one) != digest(path, other)


@pytest.mark.parametrize("path", SYMBOLS)
def test_reading_only_one_name_gives_the_same_symbols(path):
    def described(scopes):
        return {one.name: (one.line, one.tokens, one.runtime_digest) for one in scopes}

    data = f"{SYMBOLS[path][0]}\n".encode()
    whole = outline_of(path, data).symbols.values()
    for word in {part for one in whole for part in one.name.split(".")}:
        wanted = (one for one in whole if word in one.name.split("."))
        assert described(outline_of(path, data, word).symbols.values()) == described(wanted)


def test_a_fact_about_a_symbol_waits_for_no_other_symbol(folder, monkeypatch):
    read = []
    monkeypatch.setattr(
        files, "outline_of", lambda *given: read.append(given) or outline_of(*given)
    )
    (anchor,) = folder.workspace.find("Pool.acquire in db.py takes a `retry_limit`")
    assert all(given[2:] for given in read)
    assert anchor.digest == folder.workspace.cite(anchor.ref).digest


def test_a_symbol_beside_code_nested_too_deep_is_not_reported_gone(folder):
    folder.write("a.js", "function openPool() {}\nx = " + "[" * 5000 + "]" * 5000)
    (anchor,) = folder.workspace.find("openPool is slow")
    folder.edit("x =", "y =", "a.js")
    assert folder.verdict(anchor) is None


def test_code_nested_too_deep_is_read_as_text():
    assert not outline_of("a.js", b"x = " + b"[" * 5000 + b"]" * 5000).is_code


def test_the_tokens_behind_stored_digests_keep_their_spelling():
    outline = outline_of("a.py", b"def f(a, b=0x10):\n    return (a + 1.0, 'x')\n")
    spelt = 'def f ( a b = 16 ) : return a + /float 1 /binary_operator "x /tuple /block'
    assert outline.tokens == spelt.split()
