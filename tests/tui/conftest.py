import asyncio
import inspect

import pytest

from curator import Vault
from curator.tui.headless import driven


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run `async def` tests."""
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    asyncio.run(
        test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters})
    )
    return True


@pytest.fixture
def app_on():
    return lambda folder, **options: driven(Vault(folder.root, auto_refresh=False), **options)
