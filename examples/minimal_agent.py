"""A whole agent in one file: a model, one tool, and the loop between them.

    export GEMINI_API_KEY=...
    python examples/minimal_agent.py "Integrate x**2 * sin(x)"

It uses nothing else from glassloop. docs/learning.md goes on from here to the real loop.
"""

import ast
import operator
import sys

import sympy
from google import genai
from google.genai import errors, types
from tenacity import RetryCallState, retry, retry_if_exception, stop_after_attempt, wait_exponential

MODEL = "gemini-3.5-flash-lite"
MAX_STEPS = 8
SYSTEM = "Answer briefly. Never calculate in your head: use math_solver, and copy its result exactly."


# 1. The tool. It is an ordinary function, and you can skip to part 2 without reading how it works.

X = sympy.Symbol("x")
OPERATIONS = {
    "evaluate": sympy.simplify,
    "differentiate": lambda expression: sympy.diff(expression, X),
    "integrate": lambda expression: sympy.integrate(expression, X),
    "solve": lambda expression: sympy.solve(expression, X),
}
NAMES = {"x": X, "pi": sympy.pi, "e": sympy.E}
FUNCTIONS = {"sin": sympy.sin, "cos": sympy.cos, "exp": sympy.exp, "log": sympy.log, "sqrt": sympy.sqrt}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def math_solver(operation: str, expression: str) -> str:
    if operation not in OPERATIONS:
        raise ValueError(f"The operation must be one of: {', '.join(OPERATIONS)}.")
    tree = ast.parse(expression.strip().replace("^", "**"), mode="eval")
    return str(OPERATIONS[operation](to_sympy(tree.body)))


def to_sympy(node: ast.expr) -> sympy.Expr:
    """Accept only mathematics. SymPy's own parser uses `eval`, which would run a model's code."""
    match node:
        case ast.Constant(value=int() | float() as number):
            return sympy.Rational(str(number))
        case ast.Name(id=name) if name in NAMES:
            return NAMES[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -to_sympy(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](to_sympy(left), to_sympy(right))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in FUNCTIONS:
            return FUNCTIONS[name](to_sympy(argument))
    allowed = ", ".join([*NAMES, *FUNCTIONS])
    raise ValueError(f"Cannot read {ast.unparse(node)}. Use numbers, + - * / ** and: {allowed}.")


# 2. What the model is told about the tool. It never sees the code, and it cannot run anything itself.

DECLARATION = types.FunctionDeclaration(
    name="math_solver",
    description="Work out mathematics exactly. `solve` finds each x for which the expression is zero.",
    parameters_json_schema={
        "type": "object",
        "properties": {
            "operation": {"type": "string", "enum": list(OPERATIONS)},
            "expression": {"type": "string", "description": "In Python's syntax, such as x**2 * sin(x)."},
        },
        "required": ["operation", "expression"],
    },
)


# 3. One request to the model. If the service says "too many requests" (429), wait and send it again.


def is_rate_limit(error: BaseException) -> bool:
    return isinstance(error, errors.APIError) and error.code == 429


def print_retry(state: RetryCallState) -> None:
    print(f"retry    429 from the service, so waiting {state.upcoming_sleep:g} s")


@retry(
    retry=retry_if_exception(is_rate_limit),
    wait=wait_exponential(),  # 1, 2, 4, 8, 16 and 32 seconds, which outlasts a per-minute rate limit
    stop=stop_after_attempt(7),
    before_sleep=print_retry,
    reraise=True,
)
def ask_model(client: genai.Client, history: list[types.Content]) -> list[types.Part]:
    """The parts of the model's reply. Each is a piece of text, or a call to a tool."""
    tools: types.ToolListUnion = [types.Tool(function_declarations=[DECLARATION])]
    config = types.GenerateContentConfig(system_instruction=SYSTEM, tools=tools)
    parts: list[types.Part] = []
    for chunk in client.models.generate_content_stream(model=MODEL, contents=history, config=config):
        parts += chunk.parts or []
    return parts


# 4. One call. An error is a result too: the model reads it, and can try again.


def run_call(call: types.FunctionCall) -> types.Part:
    print(f"call     {call.name} {call.args!r}")
    try:
        if call.name != "math_solver":
            raise ValueError("The only tool is math_solver.")
        result = {"output": math_solver(**(call.args or {}))}
    except Exception as error:
        result = {"error": str(error)}
    print(f"result   {result!r}")
    return types.Part(function_response=types.FunctionResponse(id=call.id, name=call.name, response=result))


# 5. The loop. The model remembers nothing, so every request holds the whole history.


def run_agent(client: genai.Client, question: str) -> str:
    history = [types.Content(role="user", parts=[types.Part(text=question)])]
    for step in range(1, MAX_STEPS + 1):
        print(f"request  {step} to {MODEL}")
        parts = ask_model(client, history)
        # The reply goes back unchanged. Gemini signs its calls, and refuses a history that lacks a signature.
        history.append(types.Content(role="model", parts=parts))
        calls = [part.function_call for part in parts if part.function_call]
        if not calls:
            return "".join(part.text or "" for part in parts)
        # Gemini has only two roles, so whatever the model did not write is sent as the user's.
        history.append(types.Content(role="user", parts=[run_call(call) for call in calls]))
    raise RuntimeError(f"The model gave no answer in {MAX_STEPS} steps.")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit('Give one question, in quotes: python examples/minimal_agent.py "What is 17 * 23?"')
    try:
        # This reads GEMINI_API_KEY, and raises a ValueError if there is none.
        client = genai.Client(http_options=types.HttpOptions(api_version="v1beta"))
        answer = run_agent(client, sys.argv[1])
    except (ValueError, RuntimeError, errors.APIError) as error:
        sys.exit(f"stopped  {error}")
    print(f"answer   {answer!r}")


if __name__ == "__main__":
    main()
