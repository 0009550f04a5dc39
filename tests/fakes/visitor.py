"""A visitor with no browser, who calls the routes as the page's script does."""

import json

import httpx2


class VisitorClient(httpx2.Client):
    def __init__(self, url, token="a visitor's own long token", address="192.0.2.1"):
        headers = {"X-Visitor": token, "X-Forwarded-For": address}
        super().__init__(base_url=f"{url}glassloop/", headers=headers, timeout=60)

    def updates(self, conversation, kind="conversations"):
        with self.stream("GET", f"{kind}/{conversation}/events") as response:
            yield from map(json.loads, response.iter_lines())

    def follow(self, conversation, kind="conversations"):
        """The events, once the run has ended."""
        return [event for update in self.updates(conversation, kind) for event in update["events"]]

    def until(self, conversation, kind):
        return next(e for update in self.updates(conversation) for e in update["events"] if e["type"] == kind)

    def start(self, question="Hi", **more):
        return self.post("ask", json={"question": question, **more}).raise_for_status().json()["id"]

    def ask(self, question="Hi", **more):
        self.follow(conversation := self.start(question, **more))
        return conversation

    def refused(self, path="ask", **body):
        response = self.post(path, json={"question": "Hi", **body})
        assert response.status_code == 400, response.text
        return response.json()

    def act(self, conversation, route, **body):
        """Resume, decide or fork. Returns the conversation that ran, once it has ended."""
        response = self.post(f"conversations/{conversation}/{route}", json=body)
        assert response.status_code == 200, response.text
        self.follow(response.json()["id"])
        return response.json()["id"]

    def decide(self, conversation, granted, **more):
        [waiting] = self.follow(conversation)[-1]["pending"]
        return self.act(conversation, "decide", call_id=waiting["call_id"], granted=granted, **more)

    def share(self, conversation, **chosen):
        return self.post(f"conversations/{conversation}/link", json=chosen).json()["link"]

    def listed(self, query=""):
        return self.get("conversations", params={"query": query}).json()

    def upload(self, name, data):
        """Returns the stored file's id."""
        return self.post("files", params={"name": name}, content=data).raise_for_status().json()["id"]


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]
