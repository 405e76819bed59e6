"""The contract that every component must keep, as checks that plugin authors run."""

from dpbench.testing.contract import Finding, Subject, examine

__all__ = ["Finding", "check", "examine"]


def check(*subjects: Subject) -> list[Finding]:
    """Raise `AssertionError` if a component breaks the contract, or could not be checked at all.

    A subject is the name of a component or of an installed plugin, a `.py` file, a component's
    class or a component. With none, everything installed is checked.
    """
    __tracebackhide__ = True
    findings = list(examine(*subjects))
    passed = {finding.component for finding in findings if finding.status == "passed"}
    bad = [f for f in findings if f.status == "failed" or f.component not in passed]
    if bad:
        raise AssertionError("\n".join(map(str, bad)))
    return findings
