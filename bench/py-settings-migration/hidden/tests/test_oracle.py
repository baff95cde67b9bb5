import json
import unittest

from settings.codec import dumps, loads
from settings.model import SettingsError


class OracleTest(unittest.TestCase):
    def test_old_files(self) -> None:
        cases = [
            ("db", "db", 443),
            ("db.test:1", "db.test", 1),
            ("[::1]", "::1", 443),
            ("[fd00::2]:65535", "fd00::2", 65535),
        ]
        for server, host, port in cases:
            for old in ({"timeout": 2}, {"version": 2, "timeout_ms": 2000}):
                settings = loads(
                    json.dumps({**old, "server": server, "ui": {"a": [1]}})
                )
                self.assertEqual((settings.host, settings.port), (host, port))
                self.assertEqual(
                    json.loads(dumps(settings)),
                    {
                        "version": 3,
                        "host": host,
                        "port": port,
                        "timeout_ms": 2000,
                        "ui": {"a": [1]},
                    },
                )
                self.assertEqual(loads(dumps(settings)), settings)

    def test_bad_old_servers(self) -> None:
        for server in ("db:0", "db:65536", "db:http", "db:-1", "[::1]:1.5", 7, None):
            self.assertRaises(SettingsError, loads, json.dumps({"server": server}))

    def test_bad_new_files(self) -> None:
        good = {"version": 3, "host": "db", "port": 1, "timeout_ms": 1}
        self.assertEqual(loads(json.dumps(good)).port, 1)
        for port in (0, 65536, "80", 1.5, True):
            self.assertRaises(SettingsError, loads, json.dumps({**good, "port": port}))
        self.assertRaises(SettingsError, loads, json.dumps({**good, "version": 4}))
