"""Forks, and the end of the interpreter."""

from pathlib import Path

from sillstore import Store
from support import run_python


def test_a_forked_child_leaves_the_parents_store_alone(tmp_path: Path) -> None:
    code = """
        import os, sys, threading, warnings, sillstore
        warnings.simplefilter("ignore", DeprecationWarning)  # Of forking with threads.
        pool = sillstore.Pool(1 << 20)
        store = sillstore.Store("parent", pool)
        table = store.table("t", key=int, value=int)
        def fill():
            table.put_many(range(100_000), range(100_000))
        fill()
        writer = threading.Thread(target=fill)
        writer.start()
        if os.fork() == 0:
            for call in fill, store.names, pool.stats, lambda: sillstore.Store("child", pool):
                try:
                    call()
                except sillstore.ClosedError as error:
                    print("forked" in str(error))
            pool.close()
            del table, store, pool
            with sillstore.Store("child") as own:
                own.checkpoint(1)
            sys.exit()
        print(os.wait()[1])
        writer.join()
        store.checkpoint(1)
        store.restore()
        print(list(table.values()) == list(range(100_000)))
    """
    assert run_python(code, tmp_path).split() == ["True"] * 4 + ["0", "True"]


def test_a_forked_child_does_not_keep_a_store_locked(tmp_path: Path) -> None:
    code = """
        import os, warnings, sillstore
        warnings.simplefilter("ignore", DeprecationWarning)
        reading, writing = os.pipe()
        with sillstore.Store("store"):
            if os.fork() == 0:
                os.close(writing)
                os._exit(len(os.read(reading, 1)))  # Once the parent has ended.
        print(sillstore.Store("store").names())
    """
    assert run_python(code, tmp_path) == "[]\n"


def test_the_interpreter_ends_while_daemons_are_in_calls(tmp_path: Path) -> None:
    code = """
        import threading, time, sillstore
        store = sillstore.Store("store", sillstore.Pool(1 << 20))
        other = sillstore.Store("other", sillstore.Pool(1 << 20))
        stuck, busy = threading.Event(), threading.Event()
        def merge(earlier, later):
            stuck.set()
            while True:
                time.sleep(0.001)
        def count():
            counts = other.windows("w", sillstore.Global(), sillstore.Count(), key=int)
            while True:
                counts.add_many(range(50_000), range(50_000))
                busy.set()
        idle = store.windows("idle", sillstore.Global(), sillstore.Count())
        slow = sillstore.Aggregate("slow", int, create=int, add=abs, merge=merge)
        windows = store.windows("w", sillstore.Global(), slow)
        threading.Thread(target=windows.add_many, args=([b""] * 2, [0, 0]), daemon=True).start()
        threading.Thread(target=count, daemon=True).start()
        print(stuck.wait(), busy.wait())
    """
    assert run_python(code, tmp_path).split() == ["True", "True"]


def test_a_last_call_does_not_wait_for_a_stopped_daemon(tmp_path: Path) -> None:
    code = """
        import threading, time, sillstore
        store = sillstore.Store("store")
        stuck = threading.Event()
        # Its frame must not hold this module's globals, or they would never be finalised.
        merge = eval("lambda *_: any(stuck.set() or sleep(0.001) for _ in iter(int, 1))",
                     dict(stuck=stuck, sleep=time.sleep))
        slow = sillstore.Aggregate("slow", int, create=int, add=abs, merge=merge)
        windows = store.windows("w", sillstore.Global(), slow)
        class Last:
            def __del__(self):
                try:
                    windows.finish()
                except sillstore.ClosedError as error:
                    print("stopped" in str(error))
        last = Last()
        threading.Thread(target=windows.add_many, args=([b""] * 2, [0, 0]), daemon=True).start()
        stuck.wait()
    """
    assert run_python(code, tmp_path) == "True\n"


def test_a_last_call_may_checkpoint(tmp_path: Path) -> None:
    code = """
        import sillstore
        class Job(sillstore.Store):
            def __del__(self):
                self.checkpoint(1, b"at exit")
        job = Job(".")
    """
    run_python(code, tmp_path)
    with Store(tmp_path) as store:
        assert [kept.metadata for kept in store.checkpoints()] == [b"at exit"]
