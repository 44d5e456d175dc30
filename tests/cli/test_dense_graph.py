"""A graph with too many edges to build for one screen."""

import re
import unittest

from program import ProgramTest


class DenseGraph(ProgramTest):
    def test_the_nodes_on_screen_have_all_their_edges(self):
        names = [f"v{number}" for number in range(800)]
        lines = [f"{name} = M[0]" for name in names] + [f"M[1] = {name}" for name in names]
        source, picture = self.folder / "dense.tac", self.folder / "graph.svg"
        source.write_text("\n".join([*lines, "return", ""]))
        self.output(str(source), "--passes", "intervals", "-c", "goto end",
                    "-c", f"export {picture} view graph size 80x24")
        degrees = re.findall(r">(7\d\d)<", picture.read_text())
        self.assertGreater(len(degrees), 5)
        self.assertEqual(set(degrees), {"799"})


if __name__ == "__main__":
    unittest.main()
