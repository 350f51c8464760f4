"""The fault campaign: is anything that was acknowledged lost, doubled or out of order? Linux only.

Eight stdio servers share one store. Their clients mix every family of tools, work on each other's
steps, facts, numbers and tasks, edit the code that their facts are about, and repeat four in five
unanswered calls under an idempotency key. Half of the servers take every write for a long one, and
so leave fillers. Between the calls:

- a server is killed, or suspended for up to 50 ms. Half the time it is the one that holds the lock;
- the lock's holder is suspended until others give up;
- the disk fills. For LMDB that is a limit on the size of files, and for PostgreSQL a trigger that
  raises the server's own error;
- search indexes, checkpoints and artifacts are deleted, cut short or overwritten;
- a sync with a teammate's store is killed while it holds the lock, or just after its commit;
- PostgreSQL is stopped as by a crash, and started again.

In mid-run an operator takes a backup, rebuilds the log's index, renames the project and merges
another into it, starts a redaction, kills it, runs it again, and updates the backup.

The clients keep every reply. At the end the store and the backup must verify, and each reply must
match its record: arguments, outcome, and the stored reply or the digest of the result. No call may
have taken effect twice, or lie before one that was answered before it was sent. Reads are asked
again, at their old positions, of a new process without caches. No file may hold the redacted text.
Just those facts must be stale whose code was broken, every replacement must stand, and every
formula must have its value. After a last sync, the teammate and a new store must hold the same.

Then the slow accidents happen, to small stores whose facts are known, each under a live server:

- a bit flips in a record, or in the header of one of LMDB's pages. A new server must give the right
  facts or refuse, `verify` and `doctor` must agree, a backup must leave the good copy whole, and
  `repair` must lose the damaged record at most, and nothing if it has the backup;
- the store's folder, or its tables, are moved away and back;
- an older copy is put over the store;
- another server's clock is a year ahead, or a year behind.

The seed fixes the order of the faults, and not the moments at which they land. A kill leaves what
the system has buffered, so this does not test a loss of power.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext

from benchmarks.harness import Figure
from testkit.stdio import scratch


def run(faults: int = 1000, seed: int = 1, store: str = "LMDB") -> Iterator[Figure]:
    from testkit.faults.campaign import Plan, campaign
    from testkit.postgres import Postgres

    database = closing(Postgres(durable=True)) if store == "PostgreSQL" else nullcontext()
    mishaps = max(faults // 100, 1)
    with scratch() as folder, database as postgres:
        outcome = campaign(Plan(faults, mishaps, accidents=mishaps, seed=seed), folder, postgres)
        if problems := outcome.problems:
            kept = shutil.copytree(folder, f"{folder}-failed")
            print(*problems, f"The files are in {kept}.", sep="\n", file=sys.stderr)
    yield Figure(
        f"Fault campaign on {store}: calls lost, doubled or out of order, and other problems",
        str(len(problems)),
        "0",
        not problems,
    )
    counts = ", ".join(f"{count:,} {name}" for name, count in sorted(outcome.counts.items()))
    yield Figure("What it took in", counts)
