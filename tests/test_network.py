import pytest

from ghaib.network import is_loopback


@pytest.mark.parametrize("host", ["localhost", "hub.localhost.", "127.0.0.2", "::1", "0.0.0.0"])
def test_each_way_to_name_this_machine(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", ["localhost.example", "127.0.0.1.example", "192.0.2.1", ""])
def test_a_name_that_only_looks_local(host):
    assert not is_loopback(host)
