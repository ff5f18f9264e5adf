"""Loopback stand-ins for the services that Kodama talks to, for the tests and `kodama demo`."""
