"""The whole problem as it was read: in text for the model, and in LaTeX for people."""

from .problem import Problem
from .tree import Node, as_latex, as_text, latex_name


def in_text(problem: Problem) -> str:
    text, variables = ", ".join(map(as_text, problem.items)), ", ".join(problem.variables)
    lower, upper, point = (
        as_text(part) if part else "" for part in (problem.lower, problem.upper, problem.point)
    )
    match problem.operation:
        case "differentiate":
            text = f"diff({text}, {variables}{f', {problem.order}' if problem.order > 1 else ''})"
        case "integrate" | "sum" | "product":
            text = (
                f"{problem.operation}({text}, {f'({variables}, {lower}, {upper})' if lower else variables})"
            )
        case "limit":
            text = f"limit({text}, {variables}, {point}{f', {problem.side!r}' if problem.side else ''})"
        case "series":
            text = f"series({text}, {variables}, {point}, {problem.order})"
        case "solve":
            text = f"{', '.join(as_text(equation(item)) for item in problem.items)} for {variables}"
            text += f" from {lower or '-oo'} to {upper or 'oo'}" if lower or upper else ""
        case "determinant" | "inverse" | "eigenvalues":
            text = f"{problem.operation}({text})"
        case "ode" | "recurrence":
            text += f" for {', '.join(f'{name}({variables})' for name in problem.unknowns)}"
    return text + (f" at {', '.join(map(as_text, values(problem)))}" if values(problem) else "")


def in_latex(problem: Problem) -> str:
    text = r",\quad ".join(
        as_latex(equation(i) if problem.operation == "solve" else i) for i in problem.items
    )
    tight, names = as_latex(problem.items[0], 4), [latex_name(name) for name in problem.variables]
    lower, upper, point = (
        as_latex(part) if part else "" for part in (problem.lower, problem.upper, problem.point)
    )
    match problem.operation:
        case "differentiate":
            power = f"^{{{problem.order}}}" if problem.order > 1 else ""
            text = "".join(rf"\frac{{d{power}}}{{d{{{x}}}{power}}}" for x in names) + rf"\left({text}\right)"
        case "integrate":
            text = rf"\int{f'_{{{lower}}}^{{{upper}}}' if lower else ''} {tight} \, d{names[0]}"
        case "sum" | "product":
            text = rf"\{problem.operation[:4]}_{{{names[0]} = {lower}}}^{{{upper}}} {tight}"
        case "limit":
            text = rf"\lim_{{{names[0]} \to {{{point}}}{problem.side and f'^{problem.side}'}}} {tight}"
        case "series":
            text += rf" \quad \text{{near }} {names[0]} = {point}"
        case "solve":
            text += rf" \quad \text{{for }} {', '.join(names)}"
            text += (rf" \text{{ from }} {lower}" if lower else "") + (
                rf" \text{{ to }} {upper}" if upper else ""
            )
        case "determinant":
            text = rf"\det {tight}"
        case "inverse":
            text = f"{{{as_latex(problem.items[0], 7)}}}^{{-1}}"
        case "eigenvalues":
            text = rf"\text{{eigenvalues of }} {text}"
    return text + (
        rf" \quad \text{{at }} {', '.join(map(as_latex, values(problem)))}" if values(problem) else ""
    )


def equation(item: Node) -> Node:
    """An expression on its own is set equal to zero."""
    return (
        item
        if item.kind in ("relation", "and", "or")
        else Node("relation", (item, Node("number", text="0")), "=")
    )


def values(problem: Problem) -> tuple[Node, ...]:
    """What is to be put into the result, as equations."""
    if problem.point and problem.operation in ("evaluate", "differentiate", "ode", "recurrence"):
        variable = Node("name", text=problem.variables[0])
        return (*problem.given, Node("relation", (variable, problem.point), "="))
    return problem.given
