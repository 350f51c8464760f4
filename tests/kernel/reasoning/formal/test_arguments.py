"""Arguments as people and models write them. Verdicts are the textbook ones."""

from itertools import product

import pytest

from thoughtlog.kernel.reasoning.solvers.logic.argument import judge


def judged(argument):
    premises, _, conclusion = argument.partition(" // ")
    return judge([premise for premise in premises.split(" ; ") if premise], conclusion)


VALID = """
If P then Q ; P // Q
P -> Q ; ~Q // ~P
Every request that passes the gateway has an id ; Request 42 has no id // \
Request 42 did not pass the gateway
All servers that lag need a restart ; Our server lags // Our server needs a restart
It was caused by DNS or by the proxy ; It was not caused by DNS // It was caused by the proxy
All services behind the gateway require auth ; The billing service is behind the gateway // \
The billing service requires auth
P → Q (if it rains, we stay in) ; P (it rains) // Q, by modus ponens
Either the bug is in the parser or it is in the lexer ; The bug is not in the lexer // \
The bug is in the parser
P v Q ; -P // Q
P ∧ (Q ∨ R) // (P ∧ Q) ∨ (P ∧ R)
p \\to q ; \\neg q // \\neg p
 // ((P -> Q) -> P) -> P
1. If it rains, the ground gets wet. ; 2. It is raining. // Therefore, the ground gets wet.
If it rains, then the ground is wet ; The ground isn't wet // It did not rain
If the tests pass, we will deploy ; We did not deploy // The tests didn't pass
If all tests pass then we deploy ; All tests pass // We deploy
If all tests pass then we deploy ; We do not deploy // Some tests do not pass
If there is smoke, there is fire ; There is no fire // There is no smoke
The bug is in the parser or in the lexer ; The bug is not in the lexer // The bug is in the parser
Either Ann or Bo broke the build ; Ann did not break the build // Bo broke the build
We ship only if QA approves ; We ship // QA approves
The job runs unless the lock is held ; The job does not run // The lock is held
The key is neither red nor blue // The key is not red
Either P or Q, but not both ; P // not Q
If the server is down, it returns errors ; The server is down // The server returns errors
If a request fails, it is retried ; A request fails // It is retried
If a number is divisible by 4, then it is even ; 12 is divisible by 4 // 12 is even
If someone is a doctor, they have a degree ; Ann is a doctor // Ann has a degree
All men are mortal ; Socrates is a man // Socrates is mortal
All humans are mortal ; Socrates is human // Socrates must be mortal
All birds can fly ; Pingu cannot fly // Pingu is not a bird
All birds fly ; Tweety is a bird // Tweety flies
Every student who studies passes ; Ann is a student ; Ann studies // Ann passes
No reptiles have fur ; All snakes are reptiles // No snakes have fur
All mammals are warm-blooded ; Whales are mammals // Whales are warm-blooded
Whales are mammals ; Mammals breathe air // Whales breathe air
Cats are animals ; Tom is a cat // Tom is an animal
A square is a rectangle ; Every rectangle has four sides // Every square has four sides
Only members can vote ; Bo can vote // Bo is a member
All cats are black or white ; Tom is a cat ; Tom is not black // Tom is white
Not all birds fly // Some birds do not fly
All A are B ; All B are C // All A are C
Everyone who signs is bound ; Cy signed // Cy is bound
All prime numbers greater than 2 are odd ; 7 is a prime number greater than 2 // 7 is odd
All apps that use the cache are slow ; Maps is an app ; Maps uses the cache // Maps is slow
for all x, if x is a man then x is mortal ; Socrates is a man // Socrates is mortal
∀x (Man(x) → Mortal(x)) ; Man(socrates) // Mortal(socrates)
Man(x) -> Mortal(x) ; Man(socrates) // Mortal(socrates)
(∀x)(Fx ⊃ Gx) ; Fa // Ga
∃y ∀x Loves(x, y) // ∀x ∃y Loves(x, y)
 // ∃x (Drinks(x) → ∀y Drinks(y))
∀x (P(x) → P(f(x))) ; P(a) // P(f(f(a)))
clark = superman ; Flies(superman) // Flies(clark)
x > 5 // x > 3
x > y ; y >= z // x != z
If load > 80 then the alarm rings ; load = 95 // the alarm rings
∀x (x > 0 → Pos(x)) ; a = 3 // Pos(a)
□(p → q) ; □p // □q
Tom is not big but red // Tom is red
Cat (tom) ; ∀x (Cat (x) → Pet (x)) // Pet(tom)
Red, round things are big ; Bo is red ; Bo is round // Bo is big
All things that are red and round are big ; Bo is red ; Bo is round // Bo is big
In(ann, rome) ; ∀x (In(x, rome) → In(x, italy)) // In(ann, italy)
Young things are cold ; Bo is young // Bo is cold
"""

INVALID = """
If P then Q ; Q // P // affirming the consequent
If the disk fills, latency rises ; Latency has risen // The disk fills // affirming the consequent
P -> Q ; not P // not Q // denying the antecedent
P or Q ; P // not Q // affirming a disjunct
not both P and Q ; not P // Q // denying a conjunct
P -> Q // Q -> P // taking the converse
If it rains, the ground is wet ; The ground is wet // It rained // affirming the consequent
If it rains, the ground is wet ; It isn't raining // The ground is not wet // denying the antecedent
If all tests pass then we deploy ; We deploy // All tests pass // affirming the consequent
We ship only if QA approves ; QA approves // We ship // affirming the consequent
All men are mortal ; Rex is mortal // Rex is a man // affirming the consequent
If a number ends in 4, it is even ; 6 is even // 6 ends in 4 // affirming the consequent
All cats are animals ; All dogs are animals // All cats are dogs // undistributed middle
All roses are flowers ; Some flowers fade quickly // Some roses fade quickly // undistributed middle
All dogs are mammals ; No cats are dogs // No cats are mammals // illicit major
Only members can vote ; Bo is a member // Bo can vote // affirming the consequent
If the build is green and Ann approves, we deploy ; The build is green // We deploy //
Some birds fly // Some birds do not fly //
∀x ∃y Loves(x, y) // ∃y ∀x Loves(x, y) //
∃x P(x) ; ∃x Q(x) // ∃x (P(x) ∧ Q(x)) //
x > 3 // x > 5 //
x^2 > 4 // x > 2 //
◇p // □p //
All cats are pets ; All cats are furry ; All pets are loved ; No pets are wild ; Tom is a cat // \
Tom is wild //
Red, round things are big ; Bo is red ; Bo is not round // Bo is big //
"""

UNDECIDED = """
Every employee who has a badge can enter ; Sam has a badge // Sam can enter
Every request that passes the gateway has an id ; The login request has no id // \
The login request did not pass the gateway
If it rains, the ground is wet ; It is pouring // The ground is wet
Ann is taller than Bo ; Bo is taller than Cy // Ann is taller than Cy
Most birds fly ; Tweety is a bird // Tweety probably flies
The cache is stale // We should restart the service
If n is even then n is not odd ; n is divisible by two // n is not odd
Bo knows that the door is not locked ; If Bo knows that the door is locked, he waits // he waits
All red cars are fast ; Herbie is a car ; Herbie is red // Herbie is fast
P -> (Q ; P // Q
x > 2 // x^2 > 4
All people who are red are big ; All people who are big are round ; Bo is red // Bo is round
Tom is not red and round // Tom is round
Ben is red ; Ben is big // Ben is either red and big or neither red nor big
Red, round balls are big ; Bo is red ; Bo is round // Bo is big
"""


@pytest.mark.parametrize("argument", VALID.strip("\n").splitlines())
def test_a_valid_argument_is_valid(argument):
    verdict = judged(argument)
    assert verdict.valid is True, verdict
    assert verdict.consistent is not False


@pytest.mark.parametrize("line", INVALID.strip().splitlines())
def test_an_invalid_argument_gets_a_countermodel_and_its_name(line):
    argument, _, name = line.rpartition(" //")
    verdict = judged(argument)
    assert verdict.valid is False, verdict
    assert verdict.countermodel
    assert not verdict.provided
    assert list(verdict.forms[:1]) == ([name.strip()] if name else [])


@pytest.mark.parametrize("argument", UNDECIDED.strip().splitlines())
def test_what_hangs_on_the_meaning_of_words_is_not_checked(argument):
    verdict = judged(argument)
    assert verdict.valid is None, verdict
    assert verdict.reason or verdict.fault


def test_what_cannot_be_together_is_not_thereby_so():
    assert not judged("Ann cannot be in Paris and in Rome // Ann is in Rome").valid
    assert not judged("Ann cannot be in Paris and in Rome // Ann cannot be in Paris").valid


@pytest.mark.slow
def test_exactly_the_fifteen_classical_syllogisms_are_valid_and_nine_more_need_members():
    moods = {"A": "All {} are {}", "E": "No {} are {}", "I": "Some {} are {}"}
    moods["O"] = "Some {} are not {}"
    figures = {1: ("MP", "SM"), 2: ("PM", "SM"), 3: ("MP", "MS"), 4: ("PM", "MS")}
    valid, conditional = {}, set()
    for figure, major, minor, goal in product(figures, moods, moods, moods):
        premises = [
            moods[m].format(*t) for m, t in zip((major, minor), figures[figure], strict=True)
        ]
        verdict = judge(premises, moods[goal].format("S", "P"), thorough=False)
        name = f"{major}{minor}{goal}-{figure}"
        assert verdict.valid is not None and verdict.forms, name
        if verdict.valid:
            valid[name] = verdict.forms[0]
        elif verdict.provided:
            conditional.add(name)
    assert set(valid) == set(
        "AAA-1 EAE-1 AII-1 EIO-1 EAE-2 AEE-2 EIO-2 AOO-2 AII-3 IAI-3 EIO-3 OAO-3 AEE-4 IAI-4 "
        "EIO-4".split()
    )
    assert conditional == set("AAI-1 EAO-1 AEO-2 EAO-2 AAI-3 EAO-3 AAI-4 AEO-4 EAO-4".split())
    assert (valid["AAA-1"], valid["AOO-2"], valid["OAO-3"]) == ("Barbara", "Baroco", "Bocardo")


def test_an_argument_that_holds_only_for_integers_says_so():
    verdict = judged("n > 0 // n >= 1")
    assert verdict.valid is False
    assert verdict.provided == "the variables are whole numbers"


def test_contradictory_premises_are_narrowed_to_those_at_fault():
    verdict = judged("R ; P -> Q ; S or R ; P ; not Q // S")
    assert (verdict.consistent, verdict.conflict) == (False, (2, 4, 5))


def test_premises_that_the_conclusion_does_not_need_are_listed():
    assert judged("P -> Q ; R ; P // Q").unneeded == (2,)


@pytest.mark.parametrize(
    ("axiom", "systems"),
    [
        ("□p → ◇p", "D T B S4 S5"),
        ("□p → p", "T B S4 S5"),
        ("p → □◇p", "B S5"),
        ("□p → □□p", "S4 S5"),
        ("◇p → □◇p", "S5"),
    ],
)
def test_each_modal_axiom_holds_in_exactly_its_systems(axiom, systems):
    for system in ("K", "D", "T", "B", "S4", "S5"):
        assert judge([], axiom, system=system, thorough=False).valid is (system in systems.split())
