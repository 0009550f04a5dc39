"""What the manual's walkthroughs tell a reader to type, and scripted replies to their questions."""

import re

from .paths import ROOT
from .service import call, say

SQL = "SELECT Region, sum(Revenue) AS Revenue FROM sales GROUP BY Region ORDER BY 2 DESC"
REPLIES = {
    "report": [
        say("Operating profit in 2025 was $4,940 thousand."),  # the mistake that the walkthrough describes
        say("Operating profit in 2025 was $6,315 thousand."),
        say("It rose by 6,315 - 4,940 = 1,375 thousand dollars."),
    ],
    "spreadsheet": [
        call("query_tables", sql=SQL, chart="bar"),
        say("The South had the most revenue, at 25,109.56."),
    ],
    "tool": [call("stock_level", product="Desk lamp"), say("There are 140 desk lamps in stock.")],
}


class Walkthrough:
    def __init__(self, name):
        self.text = (ROOT / "docs" / f"walkthrough-{name}.md").read_text("utf-8")
        self.replies = REPLIES[name]
        self.questions = re.findall(r"^ +> (.+)$", self.text, re.M)

    def blocks(self, language):
        """The code blocks of one language. Those inside a numbered step are indented, and are left out."""
        return re.findall(rf"^```{language}\n(.*?)^```", self.text, re.M | re.S)

    def button(self, label):
        """The label of a button, which the walkthrough must name."""
        assert f"**{label}**" in self.text
        return label
