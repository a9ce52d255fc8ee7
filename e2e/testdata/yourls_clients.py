"""Uses the clients yourls and pyourls3 as their users would. TestYOURLSPythonClients runs this.

Each client has a user of its own, who has no links yet.
"""

import os
import unittest

import pyourls3
import yourls
from pyourls3.exceptions import Pyourls3APIError

SERVER = os.environ["SERVER"]
API = SERVER + "/yourls-api.php"
AWKWARD = "https://example.com/c%2B%2B;v=1?a=1&b=x+y#top"


class Yourls(unittest.TestCase):
    client = yourls.YOURLSClient(API, signature=os.environ["YOURLS_KEY"])

    def test_links(self):
        self.assertEqual(self.client.stats("top", 10), ([], yourls.DBStats(total_clicks=0, total_links=0)))

        made = self.client.shorten(AWKWARD, keyword="one", title="Łódź & <co>")
        self.assertEqual((made.shorturl, made.url, made.keyword), ("https://sho.rt/one", AWKWARD, "one"))
        self.assertEqual(self.client.shorten(AWKWARD), made)
        self.assertEqual(self.client.expand("one"), AWKWARD)
        shown = self.client.url_stats(made.shorturl)
        self.assertEqual((shown.title, shown.date, shown.clicks), ("Łódź & <co>", made.date, 0))
        for order in ("top", "bottom", "rand", "last"):
            self.assertEqual(self.client.stats(order, 1)[0], [shown])
        self.assertEqual(self.client.stats("top", 1, start=1)[0], [])
        self.assertEqual(self.client.db_stats().total_links, 1)

        with self.assertRaises(yourls.YOURLSNoLoopError):
            self.client.shorten(made.shorturl)
        with self.assertRaises(yourls.YOURLSHTTPError) as taken:
            self.client.shorten("https://example.com/other", keyword="one")
        self.assertEqual(taken.exception.response.json()["code"], "error:keyword")

    def test_errors(self):
        with self.assertRaisesRegex(yourls.YOURLSNoURLError, "^Missing or malformed URL$"):
            self.client.shorten("")
        for call in (self.client.expand, self.client.url_stats):
            with self.assertRaises(yourls.YOURLSHTTPError) as missing:
                call("nothing")
            self.assertEqual(missing.exception.response.status_code, 404)

    def test_signing_in(self):
        with self.assertRaisesRegex(yourls.YOURLSHTTPError, "^Please log in$"):
            yourls.YOURLSClient(API, signature="wrong").db_stats()
        with self.assertRaisesRegex(yourls.YOURLSHTTPError, "^Invalid username or password$"):
            yourls.YOURLSClient(API, username="amy", password="wrong").db_stats()
        by_password = yourls.YOURLSClient(API, username="amy", password=os.environ["YOURLS_KEY"])
        self.assertEqual(by_password.db_stats(), self.client.db_stats())


class Pyourls3(unittest.TestCase):
    def setUp(self):
        self.client = pyourls3.Yourls(SERVER, key=os.environ["PYOURLS3_KEY"])

    def test_links(self):
        made = self.client.shorten(AWKWARD, keyword="two", title="Two")
        self.assertEqual((made["shorturl"], made["url"]["url"]), ("https://sho.rt/two", AWKWARD))
        self.assertEqual(self.client.shorten(AWKWARD)["shorturl"], made["shorturl"])
        self.assertEqual(self.client.expand(made["shorturl"]), AWKWARD)
        self.assertEqual(self.client.url_stats("two")["title"], "Two")
        self.assertEqual(self.client.stats(), {"total_links": 1, "total_clicks": 0})
        with self.assertRaisesRegex(Pyourls3APIError, "Short URL two already exists.*error:keyword"):
            self.client.shorten("https://example.com/other", keyword="two")

    def test_errors(self):
        writer = pyourls3.Yourls(SERVER, key=os.environ["WRITE_ONLY_KEY"])
        for client, cause in ((self.client, "short URL not found"), (writer, "lacks the scope links:read")):
            for call in (client.expand, client.url_stats):
                with self.assertRaisesRegex(Pyourls3APIError, cause):
                    call("nothing")
        with self.assertRaisesRegex(Pyourls3APIError, "forbidden"):
            pyourls3.Yourls(SERVER, key="wrong")


if __name__ == "__main__":
    unittest.main()
