"""The real command, on a machine that is short of something."""

import resource

SALES = "payment_id,status,amount,created_at"


def run_capped(shop, *arguments, **caps):
    """`caps` name the system's limits: FSIZE for the disk, DATA for memory, CPU for seconds."""

    def cap():
        for name, most in caps.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    # Each thread sets memory aside, so a cap must not depend on the number of cores.
    # Nor on how scripts/test tunes malloc.
    variables = {"POLARS_MAX_THREADS": "2", "GLIBC_TUNABLES": ""}
    return shop.cli(*arguments, preexec_fn=cap, env=variables)


def assert_fails_clearly(result, cause):
    assert result.returncode == 1, result.stderr
    assert cause in result.stderr
    assert not any(word in result.stderr for word in ("Traceback", "--debug", "Unexpected"))
