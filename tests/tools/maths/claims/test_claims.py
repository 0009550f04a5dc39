"""The maths tool's verdict on formulas as models write them. The labels are model-labelled."""

from functools import cache

import pytest

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.claims import judge

# A call's arguments, then its formulas, each after its verdict.
CASES = r"""
differentiate | x^3+2x^2
same     3x^2 + 4x
same     3*x**2 + 4*x
same     3x² + 4x
same     f^\prime(x) = x(3x+4)
same     \frac{d}{dx}\left(x^3 + 2x^2\right) = 3x^2 + 4x.
same     \boxed{\frac{dy}{dx} = 4x + 3x^{2}}
same     \begin{aligned} f'(x) &= \frac{d}{dx}(x^3) + \frac{d}{dx}(2x^2) \\ &= 3x^2 + 4x \end{aligned}
same     v(x) = 3x^2+4x
differs  3x^2 + 5x
differs  f'(x) = 3x^2 - 4x
differs  \frac{dy}{dx} = 3x^2
differs  \frac{d}{dx}[x^3+2x^2] = 3x^2 + 4x + 1
differs  f'(x) = 3x^2+4x = x(3x+5)
differs  f'(x) = x^3 + 2x^2
step     x^3 + 2x^2
step     f(x) = x^3 + 2x^2
step     x^3
step     \frac{d}{dx}(x^3+2x^2)
none     \frac{d}{dx}(x^3) = 3x^2
false    \frac{d}{dx}(x^4) = 3x^2 + 4x
none     \frac{d}{dx}(x^4) = 4x^3
false    \int x e^{3x} dx = \frac{x e^{3x}}{3} + \frac{e^{3x}}{3}
none     \int x e^{3x} dx = \frac{x e^{3x}}{3} - \frac{e^{3x}}{9} + C
none     \int x e^{3x} dx = \frac{x e^{3x}}{3} - \int \frac{e^{3x}}{3} dx
none     \int 2x \cos(x^2) dx = \sin(u) + C
none     \frac{d}{dx}(y^2) = 2y \frac{dy}{dx}
none     \int \frac{1}{x} dx = \ln|x| + C
none     f''(x) = 6x + 4
none     f''(x) = 3x^2 + 4x
none     f'(2) = 20
none     3x^2 + 4x = 0
none     3x^2 + 4x + C
none     nx^{n-1}
none     3t^2 + 4t
none     x = 0
none     f'(x) = 3x^2 + 5x = x(3x+4)
none     f'(x)
none     \frac{
differentiate | x^3 | point=2
same     f'(2) = 3(2)^2 = 12
differs  f'(2) = 14
none     f'(x) = 3x^2
none     f'(3) = 27
none     x = 2
differentiate | sin(x)*x | order=2
same     \frac{d^2y}{dx^2} = 2\cos x - x\sin x
differs  f''(x) = 2\cos x + x\sin x
none     f'(x) = \sin x + x\cos x
differentiate | x^2*sin(x)
none     g'(x) = \cos x
none     f'(x) = 2x
none     f'(x) = 0
differs  f'(x) = 2x\cos x
solve | 2x+3=11
same     2x = 8 \rightarrow x = 4
same     \begin{aligned} 2x + 3 &= 11 \\ 2x &= 8 \\ x &= 4 \end{aligned}
none     x = 5 = 4
none     11
none     x = \pm 1, \pm 2
differentiate | sqrt(x^2+1)
same     \dfrac{x}{\sqrt{x^2+1}}
same     y' = x(x^2+1)^{-1/2}
differs  y' = \frac{2x}{\sqrt{x^2+1}}
none     u = x^2+1
integrate | x^2*sin(x)
same     \int x^2\sin x\,dx = (2 - x^2)\cos x + 2x\sin x + C
same     -x^2 \cos(x) + 2x \sin(x) + 2\cos(x) + C, \quad C \in \mathbb{R}
same     \int x^2 \sin x \, dx = -x^2\cos x + \int 2x\cos x\,dx = \boxed{-x^2\cos x + 2x\sin x + 2\cos x + C}
same     F(x) = -x^2\cos x + 2(x\sin x + \cos x) + 7
differs  x^2\cos x + 2x\sin x - 2\cos x + C
differs  \int x^2\sin x\,dx = -x^2\cos x + 2x\sin x + C
step     x^2\sin x
step     \int x^2 \sin(x)\,dx
none     u = x^2
none     dv = \sin x\,dx
none     v = -\cos x
none     u = x^2, \quad du = 2x\,dx
none     -x^2\cos x + \int 2x\cos x\,dx
none     \int 2x\cos x\,dx = 2x\sin x + 2\cos x
none     \int u\,dv = uv - \int v\,du
none     C
integrate | 1/(x^2-1)
same     \frac{1}{2}\ln\left|\frac{x-1}{x+1}\right| + C
same     \tfrac12\ln|x-1| - \tfrac12\ln|x+1| + C
differs  \frac{1}{2}\ln\left|\frac{x+1}{x-1}\right| + C
step     \frac{1}{x^2-1} = \frac{1}{2(x-1)} - \frac{1}{2(x+1)}
integrate | x^2
same     0.333x^3 + C
differs  0.35x^3 + C
none     Cx^3
integrate | 2x
none     u = x^2
integrate | sin(x)*cos(x)
same     -\frac{1}{4}\cos 2x + C
same     -\frac{\cos^2 x}{2} + K
integrate | x^2 | lower=0 | upper=1
same     \int_0^1 x^2\,dx = \left[\frac{x^3}{3}\right]_0^1 = \frac{1}{3}
same     \approx 0.333
same     A = \frac{1}{3} \text{ square units}
same     0.333\ldots
differs  \int_{0}^{1} x^2 dx = \frac{1}{2}
differs  \frac{4}{3}
none     \frac{1}{3} + C
none     \frac{x^3}{3}
none     \int_0^2 x^2\,dx = \frac{8}{3}
none     \int_0^2 x^2\,dx = \frac{1}{3}
solve | x^2+25x+156=0
same     x = -12 \text{ or } x = -13
same     x_1 = -13,\; x_2 = -12
same     x = -12, -13
same     x \in \{-13, -12\}
same     x = \frac{-25 \pm \sqrt{625 - 624}}{2}
same     (x+12)(x+13) = 0 \implies \boxed{x = -12} \quad \text{or} \quad \boxed{x = -13}
differs  x = 12 \text{ or } x = 13
differs  x = -12, x = -14
differs  x = 12
step     x = -12
step     (x+12)(x+13)=0
step     (x+12)(x+13)
step     x + 12 = 0
step     x^2 + 25x = -156
none     (x+12)(x+14)=0
none     x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}
none     a = 1, b = 25, c = 156
none     \Delta = 1
solve | x^2+x-1=0
same     x = \frac{-1\pm\sqrt5}{2}
same     x_{1,2} = -\frac12 \pm \frac{\sqrt{5}}{2}
same     x \approx 0.618 \text{ or } x \approx -1.618
differs  x = \frac{1\pm\sqrt5}{2}
differs  x \approx 0.681
none     x \approx -1.61
none     x = 0,618
solve | x^2+2x+5=0
same     x = -1 \pm 2i
differs  x = -1 \pm 4i
solve | sin(x)=1/2
same     x = 30^\circ, 150^\circ
none     x = \frac{13\pi}{6}
none     x = \frac{\pi}{6} + 2\pi n
differs  x = \frac{\pi}{3}
solve | x+y=3, x-y=1
same     x = 2, \quad y = 1
same     (x, y) = (2, 1)
same     \begin{cases} y = 1 \\ x = 2 \end{cases}
differs  x = 1, y = 2
differs  (1, 2)
step     y = 1
step     2x = 4
step     x = 3 - y
solve | a*x+b=0 | variable=x
same     x = -\frac{b}{a}
differs  x = \frac{b}{a}
solve | x^2<4
same     -2 < x < 2
same     x \in (-2, 2)
same     x > -2 \text{ and } x < 2
differs  -2 \le x \le 2
differs  x < -2 \text{ or } x > 2
step     (x-2)(x+2) < 0
step     x < 2
none     x = \pm 2
solve | x^2>=2
same     (-\infty, -\sqrt2] \cup [\sqrt2, \infty)
same     x \leq -1.414 \text{ or } x \geq 1.414
ode | y''+y=0
same     y = A\cos x + B\sin x
same     y(x) = c_1 \cos(x) + c_2 \sin(x)
same     y = A\sin(x + \phi)
differs  y = C_1 e^{x} + C_2 e^{-x}
step     y = \sin x
none     y = A\sin x + B\sin x
none     r^2 + 1 = 0
none     y = e^{rx}
ode | y'=2y, y(0)=3
same     y(x) = 3e^{2x}
differs  y = 2e^{3x}
none     y = Ce^{2x}
none     y(0) = 3
series | sin(x)
same     \sin x = x - \frac{x^3}{3!} + \frac{x^5}{5!} + O(x^7)
same     \sin(x) \approx x - \frac{x^3}{6} + \frac{x^5}{120} - \cdots
same     x - 0.1667x^3 + 0.00833x^5
differs  x - \frac{x^3}{3} + \frac{x^5}{120} + \mathcal{O}(x^6)
step     \sin x \approx x - \frac{x^3}{6}
none     x - \frac{x^3}{6} + \frac{x^5}{120} - \frac{x^7}{5040}
limit | sin(x)/x | point=0
same     \lim_{x \to 0} \frac{\sin x}{x} = 1
differs  \lim_{x\to 0}\frac{\sin x}{x} = 0
none     \lim_{x\to\infty}\frac{\sin x}{x} = 0
none     \frac{0}{0}
sum | 1/n^2 | lower=1 | upper=oo
same     \sum_{n=1}^{\infty} \frac{1}{n^2} = \frac{\pi^2}{6} \approx 1.6449
differs  \sum_{n=1}^\infty \frac{1}{n^2} = \frac{\pi^2}{8}
inverse | [[1,2],[3,4]]
same     A^{-1} = \begin{pmatrix} -2 & 1 \\ 1.5 & -0.5 \end{pmatrix}
same     -\frac{1}{2}\begin{bmatrix} 4 & -2 \\ -3 & 1 \end{bmatrix}
differs  A^{-1} = \begin{pmatrix} -2 & 1.5 \\ 1 & -0.5 \end{pmatrix}
step     A = \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}
none     \det(A) = -2
determinant | [[1,2],[3,4]]
same     \det(A) = 1 \cdot 4 - 2 \cdot 3 = -2
differs  \begin{vmatrix} 1 & 2 \\ 3 & 4 \end{vmatrix} = 2
eigenvalues | [[2,1],[1,2]]
same     \lambda_1 = 1, \quad \lambda_2 = 3
differs  \lambda = 1, 4
step     \lambda^2 - 4\lambda + 3 = 0
factor | x^2-5x+6
same     x^2 - 5x + 6 = (x-2)(x-3)
differs  (x+2)(x+3)
differs  x^2 - 5x + 6 = (x-1)(x-6)
step     x^2 - 5x + 6
simplify | (x^2-1)/(x-1)
same     x + 1, \quad x \neq 1
step     x^2 - 1 = (x-1)(x+1)
simplify | sqrt(x^2)
none     x
evaluate | 1000*1.05^10
same     A = 1000(1.05)^{10} \approx \$1{,}628.89
same     \approx 1629
differs  1000 \times 1.05^{10} = 1682.89
none     1000(1.05)^9
none     r = 0.05
none     1629
step     1.05^{10} \approx 1.6289
expand | (x+4)^2 - (x-1)^2
false    (x+4)^2 = x^2 + 4x + 16
step     (x+4)^2 = x^2 + 8x + 16
none     (x+4)^2 = 25
evaluate | 2^100
same     2^{100} \approx 1.27 \times 10^{30}
differs  1267650600228229401496703205377
evaluate | 20/80*100
same     25\%
"""


def read_cases():
    """Yield each formula of CASES, with its call and the judgement that it must get."""
    call = None
    for line in CASES.strip().splitlines():
        verdict, _, formula = line.partition(" ")
        if verdict in ("same", "differs", "step", "false", "none"):
            yield call, formula.strip(), None if verdict == "none" else verdict
        else:
            call = line


@cache
def solve_call(call):
    operation, expression, *rest = call.split(" | ")
    return math_solver(operation, expression, **dict(each.split("=") for each in rest))


@pytest.mark.parametrize(("call", "formula", "verdict"), list(read_cases()))
def test_a_formula_is_judged_by_what_it_finally_claims(call, formula, verdict):
    assert judge(solve_call(call), formula) == verdict


def test_an_edited_result_is_the_one_that_counts():
    edited = {"result": "3*x**2 + 5*x", "read_as": "diff(x**3 + 2*x**2, x)"}
    assert judge(edited, "f'(x) = 3x^2 + 5x") == "same"
    assert judge(edited, "f'(x) = 3x^2 + 4x") == "differs"


@pytest.mark.parametrize("result", [{}, "text", {"result": "I do not know"}, {"result": {"a": 1}}])
def test_a_result_that_cannot_be_read_gives_no_verdict(result):
    assert judge(result, "x + 1") is None


@pytest.mark.parametrize("formula", ["", "9^{9^{9^9}}", "(" * 500, "x+" * 5000, "e^{e^{e^{e^{e^x}}}}"])
def test_a_formula_that_is_empty_or_too_costly_gives_no_verdict(formula):
    assert judge(solve_call("differentiate | x^3+2x^2"), formula) is None
