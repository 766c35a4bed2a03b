"""Execution of the Python examples in the docs of commit f337887. `frozen/examples.toml` holds their code."""

import ast
import tomllib

import engine
from tests.released.cases import DATA_DIRECTORY, FROZEN_DIRECTORY
from tests.released.serialization import serialize

# The wording of these expressions' values may change, so only their presence is recorded.
PROSE_SUFFIXES = (".report", ".assumption", ".answer", "html")
LDA_EXAMPLES = ("api-2", "topics-1")


def load_examples():
    """Return the code of each example, by page name and then by example name."""
    return tomllib.loads((FROZEN_DIRECTORY / "examples.toml").read_text("utf-8"))


def run_page(examples, namespace):
    """Run `examples` in order in `namespace`, and return the outputs of each by example name."""
    outputs = {}
    for name, code in examples.items():
        outputs[name] = run_example(code, namespace)
        if name == "api-2":
            # Later examples use stored topics, so that their outputs do not depend on the LDA implementation.
            project = engine.open_project(DATA_DIRECTORY / "town_topics.headwater")
            namespace.update(topics=project.topics, item=project.settings["item"])
    return outputs


def run_example(code, namespace):
    """Return each value that `code` prints, evaluates or assigns, keyed by its source text."""
    outputs = {}

    def record_output(source, value):
        output = bool(str(value)) if source.endswith(PROSE_SUFFIXES) else serialize(value)
        if output is not None:
            outputs[source] = output

    for statement in ast.parse(code).body:
        if isinstance(statement, ast.Expr):
            for source in split_expressions(statement.value):
                record_output(source, eval(source, namespace))
            continue
        exec(ast.unparse(statement), namespace)
        for assignment in ast.walk(statement):
            if isinstance(assignment, ast.Assign):
                variable_name = ast.unparse(assignment.targets[0])
                record_output(variable_name, namespace[variable_name])
    return outputs


def split_expressions(expression):
    """Return the source of each argument of a `print` call or each element of a tuple, or else of `expression`."""
    match expression:
        case ast.Call(func=ast.Name(id="print"), args=elements) | ast.Tuple(elts=elements):
            return [ast.unparse(element) for element in elements]
    return [ast.unparse(expression)]
