"""Hold the Python package and the command line against a release: `python_api.py ITS_FOLDER`."""

import re
import sys
from pathlib import Path

import griffe


def listed(root: Path) -> set[str]:
    """Each listed name, and each keyword of each. Trainers get theirs only at run time."""
    names = set()
    for line in (root / "tests/data/api.txt").read_text("utf-8").splitlines():
        name, _, signature = line.partition("(")
        if not name.startswith("wordvec::"):
            names.add(name)
            names.update(f"{name}({keyword}=)" for keyword in re.findall(r"(\w+)=", signature))
    return names


old, new = Path(sys.argv[1]), Path()
packages = [griffe.load("wordvec", search_paths=[root / "python"]) for root in (old, new)]
# Values such as `__all__` may grow, and inherited members are checked one by one.
harmless = griffe.AttributeChangedValueBreakage, griffe.ClassRemovedBaseBreakage
faults = griffe.find_breaking_changes(*packages)
faults = [fault for fault in faults if not isinstance(fault, harmless)]
# The listing checks the keywords that `**settings` stood for.
breaks = [fault.explain() for fault in faults if getattr(fault.old_value, "name", "") != "settings"]
breaks += [f"{name} is gone" for name in sorted(listed(old) - listed(new))]
sys.exit("\n".join(breaks) or None)
