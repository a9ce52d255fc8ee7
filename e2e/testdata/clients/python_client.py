"""A user's program with the client that openapi-python-client generates. scripts/try-clients runs it."""

import importlib
import inspect
import io
import os
import time
import unittest
from urllib.parse import parse_qs, urlsplit

import httpx
from shortlist_client import AuthenticatedClient, models
from shortlist_client.api.boards import create_board, get_member, post_events
from shortlist_client.api.links import create_link, edit_link, get_link, get_link_qr
from shortlist_client.api.statistics import get_clicks, get_stats, post_conversion
from shortlist_client.api.transfer import export_links, import_links
from shortlist_client.types import File

SERVER = os.environ["SERVER"]
client = AuthenticatedClient(SERVER, os.environ["KEY"], raise_on_unexpected_status=True)


class GeneratedClient(unittest.TestCase):
    def test_a_link_is_made_and_changed(self) -> None:
        made = create_link.sync(client=client, body=models.NewLink(url="https://example.com/", alias="docs/start"))
        self.assertGreater(made.expires_at, made.created_at)
        self.assertIsNone(edit_link.sync(made.code, client=client, body=models.LinkPatch(expires_at=None)).expires_at)
        self.assertEqual(get_link_qr.sync(made.code, client=client).payload.read(4), b"\x89PNG")

    def test_an_error_is_a_problem(self) -> None:
        problem = get_link.sync("missing", client=client)
        self.assertEqual((problem.status, problem.code), (404, "link_not_found"))

    def test_a_file_is_imported_and_exported(self) -> None:
        rows = File(io.BytesIO(b"code,url\nimported,https://example.com/i\n"))
        self.assertEqual(import_links.sync(client=client, body=rows).imported, 1)
        self.assertIn("/imported,https://example.com/i,", export_links.sync(client=client))

    def test_a_sale_shows_in_a_report(self) -> None:
        new = models.NewLink(url="https://example.com/?utm_source=mail", tags=["spring"], track_conversions=True)
        link = create_link.sync(client=client, body=new)
        location = httpx.get(link.short_url, headers={"User-Agent": "curl/8"}).headers["Location"]
        [token] = parse_qs(urlsplit(location).query)["sl_id"]
        sale = models.NewConversion(click_id=token, id="1", event="purchase", amount=4990, currency="EUR")
        self.assertEqual(post_conversion.sync(client=client, body=sale).status, "counted")

        deadline = time.monotonic() + 60
        while get_stats.sync(client=client).clicks == 0 and time.monotonic() < deadline:
            time.sleep(0.1)
        [group] = get_stats.sync(client=client, tag="spring", group_by=models.GetStatsGroupBy.UTM_SOURCE).groups
        self.assertEqual((group.value, group.clicks, group.conversions[0].amount), ("mail", 1, 4990))
        self.assertEqual([click.code for click in get_clicks.sync(client=client).items], [link.code])

    def test_a_member_is_ranked(self) -> None:
        create_board.sync(client=client, body=models.NewBoard(name="arcade"))
        post_events.sync("arcade", client=client, wait=True, body=models.Events([models.Event(member="a/b", value=7)]))
        standing = get_member.sync("arcade", "a/b", client=client)
        self.assertEqual((standing.rank, standing.score), (1, 7))

    def test_every_read_without_arguments_gives_what_is_described(self) -> None:
        """The client parses each answer into its models, and fails on a field that is missing or of another kind."""
        tried = 0
        for methods in httpx.get(SERVER + "/api/v1/openapi.json").json()["paths"].values():
            if read := methods.get("get"):
                module = f"shortlist_client.api.{read['tags'][0]}.{read['operationId']}".lower().replace("-", "_")
                call = importlib.import_module(module).sync_detailed
                needed = [name for name, p in inspect.signature(call).parameters.items() if p.default is p.empty]
                if needed == ["client"]:
                    tried += 1
                    with self.subTest(module):
                        answer = call(client=client)
                        self.assertEqual(answer.status_code, 200, answer.content)
                        self.assertIsNotNone(answer.parsed)
        self.assertGreater(tried, 15)


unittest.main()
