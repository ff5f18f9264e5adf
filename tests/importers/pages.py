"""Someone at the page for importing, doing by hand what its script does."""

import html
import re
from io import BytesIO

from flask import Flask

from kodama_cli.local.bucket_server import offer_bucket

PAGE = "/memories/imports"


def bucket_client(stack):
    offer_bucket(site := Flask(__name__), stack, "http://localhost")
    return site.test_client()


def post_file(bucket, url, fields, data, **options):
    return bucket.post(url, data={**fields, "file": (BytesIO(data), "file")}, **options)


class Importer:
    def __init__(self, stack, client, query=""):
        self.stack, self.client, self.query = stack, client, query
        self.bucket = bucket_client(stack)

    def begin(self, name, size):
        return self.client.post(f"{PAGE}/uploads{self.query}", data={"name": name, "size": size})

    def land(self, begun, data):
        assert post_file(self.bucket, begun["url"], begun["fields"], data).status_code == 204

    def send(self, name, data):
        data = data.encode() if isinstance(data, str) else data
        begun = self.begin(name, len(data)).json
        self.land(begun, data)
        assert self.client.post(begun["carry_on"]).status_code == 200
        self.stack.drain()
        return begun

    def markup(self):
        answer = self.client.get(PAGE + self.query)
        assert answer.status_code == 200
        return answer.text

    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.markup())).split())

    def form(self, label):
        """The address and the fields of the first form with this button."""
        for form in re.findall(r"<form.*?</form>", self.markup(), re.DOTALL):
            for button, text in re.findall(r"(<button[^>]*>)(.*?)</button>", form, re.DOTALL):
                if html.unescape(text) == label:
                    fields = re.findall(r'name="(\w+)" value="([^"]*)"', form.split("<button")[0] + button)
                    return html.unescape(re.search(r'action="([^"]*)"', form)[1]), dict(fields)
        raise AssertionError(f"no button {label!r} in: {self.text()}")

    def press(self, label, **typed):
        address, fields = self.form(label)
        answer = self.client.post(address, data=fields | typed)
        self.stack.drain()
        return answer
