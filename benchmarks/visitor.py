"""A visitor without a browser: it speaks Streamlit's own protocol, so 30 fit beside the server."""

import asyncio
import time
from urllib.parse import urljoin

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

_PATIENCE = 300


class Visitor:
    def __init__(self, url):
        self.url, self.page, self._page_hash, self.query = url, "", "", ""
        self.elements, self.timers = {}, {}
        self.errors, self.heard = [], set()
        self.http = requests.Session()
        self.http.trust_env = False
        self._idle, self._turn = asyncio.Event(), asyncio.Lock()

    async def __aenter__(self):
        await asyncio.to_thread(self.http.get, f"{self.url}/_stcore/health")
        address = f"{self.url.replace('http', 'ws')}/_stcore/stream"
        options = {
            "max_size": None,
            "proxy": None,
            "ping_interval": None,
            "open_timeout": _PATIENCE,
        }
        self._socket = await connect(address, subprotocols=["streamlit"], **options)
        self._tasks = [asyncio.create_task(own) for own in (self._listen(), self._poll())]
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        await self._socket.close()

    async def _listen(self):
        async for data in self._socket:
            message = ForwardMsg.FromString(data)
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self._session = message.new_session.initialize.session_id
                if not message.metadata.run.fragment_ids:
                    self.elements, self.timers = {}, {}
            elif kind == "delta" and message.delta.WhichOneof("type") == "new_element":
                self._note(message)
            elif kind == "navigation":
                self._page_hash = message.navigation.page_script_hash
            elif kind == "auto_rerun":
                interval = message.auto_rerun.interval
                self.timers[message.auto_rerun.fragment_id] = interval, time.monotonic() + interval
            elif kind == "stop_auto_rerun":
                for fragment in message.stop_auto_rerun.fragment_ids:
                    self.timers.pop(fragment, None)
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "file_urls_response":
                self._urls.set_result(message.file_urls_response.file_urls[0])
            elif (
                kind == "script_finished"
                and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
            ):
                self._idle.set()

    def _note(self, message):
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        own = getattr(element, kind)
        self.elements[tuple(message.metadata.delta_path)] = kind, own, message.delta.fragment_id
        if kind == "exception" or (kind == "alert" and own.format == own.ERROR):
            self.errors.append(f"{self.page}: {own}")
        elif kind == "markdown":
            self.heard.add(own.body.replace("\\", ""))

    async def _poll(self):
        """The page asks to be polled while a job runs."""
        while True:
            await asyncio.sleep(0.05)
            for fragment, (interval, due) in list(self.timers.items()):
                if time.monotonic() > due and fragment in self.timers and not self._turn.locked():
                    self.timers[fragment] = interval, time.monotonic() + interval
                    await self.rerun(fragment, automatic=True)

    async def rerun(self, fragment="", automatic=False, trigger=None):
        """Seconds until the page is whole again."""
        start = time.perf_counter()
        async with self._turn:
            message = BackMsg()
            state = message.rerun_script
            state.page_name, state.query_string = self.page, self.query
            state.page_script_hash = self._page_hash
            state.fragment_id, state.is_auto_rerun = fragment, automatic
            state.widget_states.widgets.extend(filter(None, [trigger]))
            self._idle.clear()
            await self._socket.send(message.SerializeToString())
            try:
                await asyncio.wait_for(self._idle.wait(), 5 if automatic else _PATIENCE)
            except TimeoutError:  # a timer's fragment may be gone, and is then not answered
                self.errors += [f"{self.page}: no answer"] * (not automatic)
        return time.perf_counter() - start

    async def open(self, page):
        async with self._turn:
            self.page, self._page_hash, self.timers = page, "", {}
        return await self.rerun()

    def find(self, kind):
        return [(own, fragment) for name, own, fragment in self.elements.values() if name == kind]

    async def settle(self):
        while self.timers or self._turn.locked():
            await asyncio.sleep(0.1)

    async def move(self, slider, fragment, share):
        state = WidgetState(id=slider.id)
        if slider.options:
            state.string_array_value.data.append(slider.options[int(share * len(slider.options))])
        else:
            steps = round(share * (slider.max - slider.min) / slider.step)
            state.double_array_value.data.append(slider.min + steps * slider.step)
        # The page sets some sliders from others, so only the moved one is sent.
        return await self.rerun(fragment, trigger=state)

    async def upload(self, name, content):
        self._urls, request = asyncio.get_running_loop().create_future(), BackMsg()
        request.file_urls_request.request_id = name
        request.file_urls_request.session_id = self._session
        request.file_urls_request.file_names.append(name)
        await self._socket.send(request.SerializeToString())
        urls = await self._urls
        headers = {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        address, files = urljoin(self.url, urls.upload_url), {"file": (name, content)}
        answer = await asyncio.to_thread(self.http.put, address, files=files, headers=headers)
        answer.raise_for_status()
        state = WidgetState(id=self.find("file_uploader")[0][0].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        await self.rerun(trigger=state)
