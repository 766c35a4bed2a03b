"""Reading of the uploads into a dataset, with the calls that the snippet shows."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import engine
from engine.data.diagnostics import Diagnostic
from engine.data.network import Network
from engine.errors import InputError
from engine.io.formats.files import TableFile, get_file_name
from engine.io.readers.content_detection import ContentKind
from engine.progress import Progress
from engine.topics.topics import Topics
from ui.features.network.settings import Upload, UploadState
from ui.state.dataset import Dataset
from ui.state.engine_call import EngineCall, SnippetValue, build_snippet, map_leaves
from ui.state.workspace import Workspace


@dataclass
class LoadResult:
    """The results of the reads that have finished. `dataset` is None unless all have, and one gave a network."""

    dataset: Dataset | None = None
    table_files: dict[Upload, TableFile] = field(default_factory=dict)  # with the previews and the detected options
    errors: dict[Upload, InputError] = field(default_factory=dict)
    diagnostics: dict[ContentKind, tuple[Diagnostic, ...]] = field(default_factory=dict)


class UploadLoader:
    """Reads the active uploads as jobs. `result` is filled incrementally, so it is usable if a job is stopped."""

    def __init__(self, workspace: Workspace, state: UploadState) -> None:
        self.result = LoadResult()
        self._workspace = workspace
        self._state = state

    def load_dataset(self) -> None:
        """Set `result.dataset` from the uploads that can be read, and record the error of each other upload."""
        dataset = self._load_base_dataset()
        if dataset is None:
            return
        # A project's models were fitted to its own ratings and cascades, so only its topics stay valid with others.
        topics = {key: result for key, result in dataset.saved_results.items() if isinstance(result, Topics)}
        if ratings := self._load_joined_data("ratings", engine.read_ratings, dataset.network):
            dataset = replace(dataset, ratings=ratings.value, ratings_code=ratings.source, saved_results=topics)
        if self._state.needs_inference:  # the dataset has the cascades already
            self.result.dataset = dataset
            return
        if cascades := self._load_joined_data("cascades", engine.read_cascades, dataset.network):
            dataset = replace(dataset, cascades=cascades.value, cascades_code=cascades.source, saved_results=topics)
        self.result.dataset = dataset

    def _load_base_dataset(self) -> Dataset | None:
        """Return the dataset of the links, nodes and logs, or else of the open project or the cascades."""
        if self._state.needs_inference:
            return self._infer_network(self._state.get_active_uploads("cascades")[0])
        links = self._state.get_active_uploads("links")
        nodes = self._state.get_active_uploads("nodes")
        logs = self._state.get_active_uploads("log")
        if not links and not logs:
            return self._state.project
        dataset = self._load_network(links, nodes) if links else None
        if nodes and nodes[0] in self.result.errors:
            dataset = self._load_network(links, [])
        if logs and (dataset or not links):
            # A follower network that does not match must not replace a log that is already loaded.
            fallback = None if self._workspace.dataset.log else dataset
            dataset = self._load_log(logs, followers=dataset) or fallback
        return None if dataset is None else replace(dataset, files=(*links, *nodes, *logs))

    def _load_network(self, links: list[Upload], nodes: list[Upload]) -> Dataset | None:
        uploads = links + nodes
        files = [_open_upload(upload) for upload in uploads]
        options = self._state.get_options("links") | (self._state.get_options("nodes") if nodes else {})
        call = EngineCall(engine.read_network, tuple(files), options, variable="net")
        label = "Reading the network and its nodes" if nodes else "Reading the network"
        network = self._run_reader(label, call, uploads, files)
        if network is None:
            return None
        self.result.diagnostics.update({upload.kind: network.diagnostics for upload in uploads})
        network_code = "\n".join(build_snippet("", call))
        return Dataset(title=links[0].name, network=network, ratings=None, network_code=network_code, ratings_code="")

    def _load_log(self, uploads: list[Upload], followers: Dataset | None) -> Dataset | None:
        files = [_open_upload(upload) for upload in uploads]
        follower_network = None if followers is None else SnippetValue(followers.network, "net")
        options = {"followers": follower_network} | self._state.get_options("log")
        call = EngineCall(engine.read_reposts, (files,), options, variable="log")
        log = self._run_reader("Reading the reposts", call, uploads, files)
        if log is None:
            return None
        self.result.diagnostics["log"] = log.report.diagnostics
        return Dataset(
            title=uploads[0].name,
            network=log.network,
            ratings=None,
            cascades=log.cascades,
            log=log,
            network_code="\n".join(
                build_snippet(followers.network_code if followers else "", call, "net = log.network")
            ),
            ratings_code="",
            cascades_code="cascades = log.cascades",
        )

    def _infer_network(self, upload: Upload) -> Dataset | None:
        file = _open_upload(upload)
        options = {name: value for name, value in self._state.get_options("cascades").items() if name != "loose_ids"}
        read_call = EngineCall(engine.read_cascades, (file,), options, variable="cascades")
        cascades = self._run_reader("Reading the cascades", read_call, [upload], [file])
        if cascades is None:
            return None
        self.result.diagnostics["cascades"] = cascades.report.diagnostics
        arguments = (SnippetValue(cascades, "cascades"),)
        call = EngineCall(engine.infer_network, arguments, variable="net", label="Inferring the network")
        return Dataset(
            title=upload.name,
            network=self._workspace.run(call),
            ratings=None,
            cascades=cascades,
            network_code="\n".join(build_snippet("", read_call, call)),
            ratings_code="",
            files=(upload,),
        )

    def _load_joined_data(
        self, kind: ContentKind, reader: Callable[..., Any], network: Network
    ) -> SnippetValue[Any] | None:
        """Return the ratings or cascades joined to `network`. Their source is an assignment to a variable `kind`."""
        uploads = self._state.get_active_uploads(kind)
        if not uploads:
            return None
        file = _open_upload(uploads[0])
        options = dict(self._state.get_options(kind))
        loose_ids = options.pop("loose_ids", False)
        read_call = EngineCall(reader, (file,), options)
        data = self._run_reader(f"Reading the {kind}", read_call, uploads, [file])
        if data is None:
            return None
        arguments = SnippetValue(network, "net"), SnippetValue(data, _format_call(read_call))
        join_call = EngineCall(engine.join_to, arguments, {"loose_ids": loose_ids}, label=f"Matching the {kind}")
        try:
            joined = self._workspace.run(join_call)
        except InputError as error:
            self.result.errors[uploads[0]] = error
            return None
        self.result.diagnostics[kind] = joined.report.diagnostics
        # An exact join changes only the report, so the snippet omits it.
        return SnippetValue(joined, _format_call((join_call if loose_ids else read_call).assign_to(kind)))

    def _run_reader(
        self, label: str, call: EngineCall[Any], uploads: list[Upload], files: list[SnippetValue[TableFile]]
    ) -> Any:
        """Return the result of `call`, or None after attributing its error to one of `uploads`.

        `Workspace.run` is not used, because the job must also return the `files` that the reader has annotated.
        """
        reader, args, kwargs = map_leaves(_unwrap_value, (call.function, call.args, call.kwargs))

        def read_files(progress: Progress) -> tuple[list[TableFile], Any]:
            try:
                result = reader(*args, **kwargs, progress=progress)
            except InputError as error:
                result = copy.copy(error)  # drops the traceback, which references the whole table
            return [file.value for file in files], result

        inputs = uploads, [file.source for file in files], kwargs
        table_files, result = self._workspace.compute(label, inputs, read_files)
        self.result.table_files.update(zip(uploads, table_files, strict=True))
        if not isinstance(result, InputError):
            return result
        failed_upload = next((upload for upload in uploads if get_file_name(upload.open()) == result.file), uploads[0])
        self.result.errors[failed_upload] = result
        return None


def _open_upload(upload: Upload) -> SnippetValue[TableFile]:
    call = EngineCall(TableFile, (upload.name,), {"sheet": upload.sheet, "header": upload.header})
    return SnippetValue(upload.open(), _format_call(call) if call.kwargs else repr(upload.name))


def _format_call(call: EngineCall[Any]) -> str:
    return "\n".join(build_snippet(call))


def _unwrap_value(value: object) -> object:
    return value.value if isinstance(value, SnippetValue) else value
