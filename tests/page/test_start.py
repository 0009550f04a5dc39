import subprocess
import sys

CHECK = """
import gc, sys
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
import glassloop.agent.server
assert not [name for name in opened if name.endswith(".pyi")]
assert "gradio.mcp" in sys.modules and not {"mcp", "pandas"} & set(sys.modules) and gc.isenabled()
import gradio.caching, pandas
assert gradio.caching.pd.DataFrame is pandas.DataFrame
"""


def test_gradio_loads_without_rewriting_its_stubs_or_loading_what_it_will_not_use():
    subprocess.run([sys.executable, "-c", CHECK], check=True)
