import unittest

from settings.codec import loads


class VersionThreeTest(unittest.TestCase):
    def test_splits_server(self) -> None:
        settings = loads('{"server": "[::1]:8080"}')
        self.assertEqual((settings.host, settings.port), ("::1", 8080))
