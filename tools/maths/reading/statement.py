"""Prints a whole problem as it was read: as text for the model, and as LaTeX for people."""

from .problem import Problem
from .tree import Node, Precedence, as_equation, as_text
from .typesetting import add_brackets, as_latex, latex_name


def format_problem(problem: Problem) -> str:
    """Return the problem as text, such as "diff(x**2, x) at x = 3"."""
    text = format_operation(problem)
    if problem.assignments:
        text += " at " + ", ".join(map(as_text, problem.assignments))
    return text


def typeset_problem(problem: Problem) -> str:
    """Return the problem as LaTeX."""
    latex = typeset_operation(problem)
    if problem.assignments:
        latex += r" \quad \text{at } " + ", ".join(map(as_latex, problem.assignments))
    return latex


def format_operation(problem: Problem) -> str:
    items = ", ".join(map(as_text, get_shown_items(problem)))
    variables = ", ".join(problem.variables)
    lower = as_text(problem.lower) if problem.lower else ""
    upper = as_text(problem.upper) if problem.upper else ""
    point = as_text(problem.point) if problem.point else ""
    match problem.operation:
        case "differentiate" if problem.order > 1:
            return f"diff({items}, {variables}, {problem.order})"
        case "differentiate":
            return f"diff({items}, {variables})"
        case "integrate" | "sum" | "product" if lower:
            return f"{problem.operation}({items}, ({variables}, {lower}, {upper}))"
        case "integrate":
            return f"integrate({items}, {variables})"
        case "limit" if problem.side:
            return f"limit({items}, {variables}, {point}, {problem.side!r})"
        case "limit":
            return f"limit({items}, {variables}, {point})"
        case "series":
            return f"series({items}, {variables}, {point}, {problem.order})"
        case "solve" if lower or upper:
            return f"{items} for {variables} from {lower or '-oo'} to {upper or 'oo'}"
        case "solve":
            return f"{items} for {variables}"
        case "determinant" | "inverse" | "eigenvalues":
            return f"{problem.operation}({items})"
        case "ode" | "recurrence":
            functions = ", ".join(f"{name}({variables})" for name in problem.unknowns)
            return f"{items} for {functions}"
    return items


def typeset_operation(problem: Problem) -> str:
    items = r",\quad ".join(map(as_latex, get_shown_items(problem)))
    operand = as_latex(problem.items[0], Precedence.PRODUCT)
    names = [latex_name(name) for name in problem.variables]
    lower = as_latex(problem.lower) if problem.lower else ""
    upper = as_latex(problem.upper) if problem.upper else ""
    point = as_latex(problem.point) if problem.point else ""
    match problem.operation:
        case "differentiate":
            power = f"^{{{problem.order}}}" if problem.order > 1 else ""
            operators = "".join(rf"\frac{{d{power}}}{{d{{{name}}}{power}}}" for name in names)
            return operators + add_brackets(items)
        case "integrate":
            bounds = f"_{{{lower}}}^{{{upper}}}" if lower else ""
            return rf"\int{bounds} {operand} \, d{names[0]}"
        case "sum" | "product":
            command = r"\sum" if problem.operation == "sum" else r"\prod"
            return f"{command}_{{{names[0]} = {lower}}}^{{{upper}}} {operand}"
        case "limit":
            side = f"^{problem.side}" if problem.side else ""
            return rf"\lim_{{{names[0]} \to {{{point}}}{side}}} {operand}"
        case "series":
            return rf"{items} \quad \text{{near }} {names[0]} = {point}"
        case "solve":
            start = rf" \text{{ from }} {lower}" if lower else ""
            end = rf" \text{{ to }} {upper}" if upper else ""
            return rf"{items} \quad \text{{for }} {', '.join(names)}{start}{end}"
        case "determinant":
            return rf"\det {operand}"
        case "inverse":
            return f"{{{as_latex(problem.items[0], Precedence.ATOM)}}}^{{-1}}"
        case "eigenvalues":
            return rf"\text{{eigenvalues of }} {items}"
    return items


def get_shown_items(problem: Problem) -> tuple[Node, ...]:
    if problem.operation == "solve":
        return tuple(map(as_equation, problem.items))
    return problem.items
