import random

import pint
import pytest

from tests.adapters.tools.deepthinking.checking import check, said
from thoughtlog.kernel.reasoning.solvers.physics import units

UNITS = (
    "kg m s A K mol N J W Pa V ohm F H Wb T Hz C S km mg ms kW MPa eV cal bar atm psi L hour mile "
    "inch lbf hp kWh Gy poise"
).split()
BASES = "mass length time current temperature substance luminosity".split()


def equation(text, **given):
    return check("physics", mathematicalModel={"symbolic": text}, **given)


@pytest.mark.slow
def test_products_of_units_have_the_dimensions_that_pint_gives():
    registry, generator = pint.UnitRegistry(), random.Random(13)
    products = (
        "{}*{}^{}/({}*{})".format(
            *generator.sample(UNITS, 2), n % 3 + 1, *generator.sample(UNITS, 2)
        )
        for n in range(150)
    )
    for text in (*UNITS, *products):
        theirs = registry.get_dimensionality(registry.parse_units(text))
        assert units.unit_dimensions(text)[0] == tuple(theirs[f"[{b}]"] for b in BASES), text


@pytest.mark.parametrize(
    "law",
    r"""F = G*m1*m2/r^2; E^2 = (pc)^2 + (mc^2)^2; PV = nRT; v^2 = u^2 + 2as; V = IR; λ = h/p;
    F = -kx; x = x0 + v0*t + 0.5*a*t^2; Q = m*c*ΔT; S = k*ln(W); gamma = 1/sqrt(1 - v^2/c^2);
    N = N0*exp(-lambda*t); W = F*d*cos(theta); F = m \frac{dv}{dt}""".split(";"),
)
def test_a_law_balances_with_the_usual_symbols_and_says_which_it_took(law):
    report = equation(law)
    assert (report.computed["balanced"], said(report)) == (True, "")
    assert "usual meaning" in report.computed["assumptions"][0]


@pytest.mark.parametrize(
    "slip", ["E = mc^3", "x = v*t + 0.5*a*t", "v = sqrt(2*g*t)", "gamma = 1/sqrt(1 - v^2/c)"]
)
def test_a_slip_is_a_warning_while_the_units_are_our_guess(slip):
    assert "does not balance" in said(equation(slip), "warning")


def test_a_slip_is_an_error_once_the_units_are_given():
    assert not equation("p = m*v^2", symbolUnits={"p": "N s", "m": "kg", "v": "km/h"}).is_valid


@pytest.mark.parametrize("text", ["h = 4.9*t^2", "KE = 0.5 * 2 * 3^2", "x = 3 + v*t", "d = 60*t"])
def test_a_number_that_may_carry_a_unit_is_not_blamed(text):
    report = equation(text)
    assert said(report) == ""
    assert "may have a unit" in report.computed["notChecked"][0]["what"]


def test_units_must_suit_the_quantity():
    report = check("physics", physicalInterpretation={"quantity": "energy", "units": "kg*m/s^2"})
    assert "a unit of force" in said(report, "error")


def test_free_indices_must_match_each_other_and_the_rank():
    assert said(equation(r"G_{\mu\nu} = 8\pi T_{\mu\nu}")) == ""
    assert "indices do not match" in said(equation(r"G_{\mu\nu} = 8\pi T_{\mu\alpha}"), "error")
    tensor = {"rank": [1, 0], "latex": r"F^{\mu\nu}", "transformation": "covariant"}
    complaints = said(check("physics", tensorProperties=tensor), "error")
    assert "not covariant" in complaints and "Use rank [2, 0]" in complaints
