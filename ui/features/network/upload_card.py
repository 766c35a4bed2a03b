"""The card of one upload: its content kind, its error or match rate, and its reader options."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.data.diagnostics import Diagnostic
from engine.formatting import format_count, quote_text
from engine.io.export import to_csv
from engine.io.formats.files import TableFile
from engine.io.readers.skipped_rows import select_skip_diagnostics, skipped_rows
from ui.components.binding import bind_widget
from ui.components.error_text import Controls, format_error, format_for_page
from ui.components.text import escape_markdown, render_caption
from ui.features.network.compute import LoadResult
from ui.features.network.controls import COLUMN_CONTROLS, KIND_LABELS, OPTION_HELP, get_card_controls
from ui.features.network.settings import Upload, UploadState
from ui.state.workspace import Workspace

_CONTROL_WIDTH = 280
_MAX_PREVIEW_CELL_LENGTH = 200


def render_upload_card(workspace: Workspace, upload: Upload, result: LoadResult) -> None:
    state = workspace.get_state(UploadState)
    with st.container(border=True, gap="xsmall"):
        _render_header(state, upload)
        if upload.is_detached:
            _render_attach_prompt(workspace, upload)
        elif upload not in state.get_active_uploads(upload.kind):
            render_caption(_explain_inactive_upload(state, upload))
        elif upload in result.table_files:
            options = state.get_options(upload.kind)
            _render_status(upload, result, options)
            _render_skipped_rows_button(upload, result.diagnostics.get(upload.kind, ()))
            _render_options(upload, result, options)


def export_skipped_rows(file: TableFile, diagnostics: list[Diagnostic], controls: Controls) -> bytes:
    """Return the skipped rows as CSV, with the labels of `controls` in place of parameter names."""
    relabeled = [replace(entry, message=format_for_page(entry.message, controls)) for entry in diagnostics]
    return to_csv(skipped_rows(file, relabeled))


def _get_widget_scope(upload: Upload) -> str:
    return f"file {upload.key}"


def _render_header(state: UploadState, upload: Upload) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape_markdown(upload.name)}**", width="stretch")
        st.selectbox(
            "File content",
            KIND_LABELS,
            format_func=KIND_LABELS.__getitem__,
            label_visibility="collapsed",
            width=220,
            **bind_widget(upload, "kind", scope=_get_widget_scope(upload)),
        )
        st.button("Remove", key=f"remove {upload.kind} {upload.key}", on_click=state.remove_upload, args=(upload,))


def _render_attach_prompt(workspace: Workspace, upload: Upload) -> None:
    def attach_upload() -> None:
        upload.is_detached = False
        workspace.is_upload_selected = True

    with st.container(horizontal=True, vertical_alignment="center"):
        render_caption("Not used: it was added for another network, and its ids could match this one's by accident.")
        st.button("Use this file", key=f"attach {upload.key}", on_click=attach_upload)


def _explain_inactive_upload(state: UploadState, upload: Upload) -> str:
    if active_uploads := state.get_active_uploads(upload.kind):
        return f"Not used: {quote_text(active_uploads[0].name)} has the same role. Remove one, or change its content."
    has_log = bool(state.get_active_uploads("log"))
    if upload.kind == "cascades" and (has_log or state.project):
        return "Not used: the repost log defines the cascades."
    if has_log:
        return "Not used: beside a repost log, a node table needs a follower network to join."
    if state.project:
        return "Not used: a project keeps its own node table. Add the links too, to start from these files."
    return "Add the links too: your files are never joined to a sample."


def _render_status(upload: Upload, result: LoadResult, options: dict[str, Any]) -> None:
    """Render the upload's error or match rate, and the loose matching toggle if either suggests it."""
    controls = get_card_controls(upload.kind)
    diagnostics = result.diagnostics.get(upload.kind, ())
    match_diagnostic = next((diagnostic for diagnostic in diagnostics if diagnostic.kind == "matched"), None)
    suggested_parameters: tuple[str, ...] = ()
    if error := result.errors.get(upload):
        st.error(escape_markdown(format_error(error, controls, include_file=False)))
        suggested_parameters = error.parameters
    elif match_diagnostic is not None and upload.kind != "links":  # the node table's card shows that match rate
        st.markdown(escape_markdown(format_for_page((match_diagnostic.message, "."), controls)))
        suggested_parameters = match_diagnostic.parameters
    if "loose_ids" in suggested_parameters or options.get("loose_ids"):
        options.setdefault("loose_ids", False)
        st.toggle(
            controls["loose_ids"].label,
            help=OPTION_HELP["loose_ids"],
            **bind_widget(options, "loose_ids", scope=_get_widget_scope(upload)),
        )


def _render_skipped_rows_button(upload: Upload, diagnostics: tuple[Diagnostic, ...]) -> None:
    file = upload.open()
    skip_diagnostics = select_skip_diagnostics(file, diagnostics)
    if not skip_diagnostics:
        return
    row_count = sum(len(diagnostic.lines) for diagnostic in skip_diagnostics)
    st.download_button(
        f"Download {format_count(row_count, 'skipped row')}",
        partial(export_skipped_rows, file, skip_diagnostics, get_card_controls(upload.kind, "on the file's card")),
        file_name="skipped rows.csv",
        mime="text/csv",
        key=f"skipped {_get_widget_scope(upload)}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _render_options(upload: Upload, result: LoadResult, options: dict[str, Any]) -> None:
    """Render the detected columns, and an expander with the reader's options and a preview."""
    table_file = result.table_files[upload]
    if table_file.head is None and not table_file.sheets:
        return
    render_caption(_format_detected_columns(upload, table_file))
    error = result.errors.get(upload)
    with st.expander("Columns and options", expanded=error is not None and "loose_ids" not in error.parameters):
        with st.container(horizontal=True):
            _render_column_controls(upload, table_file, options)
            _render_format_controls(upload, table_file, options)
        if table_file.head is not None:
            preview = table_file.head.apply(lambda column: column.str.slice(0, _MAX_PREVIEW_CELL_LENGTH))
            st.dataframe(preview, hide_index=True)


def _format_detected_columns(upload: Upload, table_file: TableFile) -> str:
    return " · ".join(
        f"{control.label}: {quote_text(table_file.found[parameter], 30)}"
        for parameter, control in COLUMN_CONTROLS[upload.kind].items()
        if table_file.found.get(parameter)
    )


def _render_column_controls(upload: Upload, table_file: TableFile, options: dict[str, Any]) -> None:
    columns: dict[object, str] = {} if table_file.head is None else {name: name for name in table_file.head.columns}
    for parameter, control in COLUMN_CONTROLS[upload.kind].items():
        if table_file.is_graph and parameter in ("source", "target"):
            continue
        choices = columns | {False: "None"} if control.is_optional else columns
        _render_selectbox(upload, table_file, options, parameter, choices, control.help)


def _render_format_controls(upload: Upload, table_file: TableFile, options: dict[str, Any]) -> None:
    controls = get_card_controls(upload.kind)

    def render_option(values: dict[str, Any], parameter: str) -> None:
        _render_selectbox(upload, table_file, values, parameter, controls[parameter].options, OPTION_HELP[parameter])

    if len(table_file.sheets) > 1:
        sheets: dict[object, str] = {sheet: sheet for sheet in table_file.sheets}
        _render_selectbox(upload, table_file, vars(upload), "sheet", sheets, OPTION_HELP["sheet"])
    if "header" in table_file.found:
        render_option(vars(upload), "header")
    if upload.kind == "links":
        render_option(options, "directed")
    elif "dayfirst" in table_file.found:
        render_option(options, "dayfirst")
    if upload.kind == "ratings":
        options.setdefault("negative_up_to", None)
        threshold = table_file.found.get("negative_up_to")
        st.number_input(
            controls["negative_up_to"].label,
            value=None,
            placeholder="" if threshold is None else f"{threshold:g} (detected)",
            help=OPTION_HELP["negative_up_to"],
            width=_CONTROL_WIDTH,
            **bind_widget(options, "negative_up_to", scope=_get_widget_scope(upload)),
        )


def _render_selectbox(
    upload: Upload,
    table_file: TableFile,
    values: dict[str, Any],
    parameter: str,
    choices: Mapping[object, str],
    help_text: str,
) -> None:
    """Render a select box for `values[parameter]`. While that is None, the placeholder shows the detected value."""
    detected_value = table_file.found.get(parameter)
    placeholder = f"{choices[detected_value]} (detected)" if detected_value in choices else "Not set"
    selected_value = values.setdefault(parameter, None)
    if selected_value is not None:  # a value that is no longer valid stays listed, beside the error that names it
        choices = {selected_value: str(selected_value), **choices}
    st.selectbox(
        get_card_controls(upload.kind)[parameter].label,
        list(choices),
        index=None,
        format_func=choices.__getitem__,
        placeholder=placeholder,
        help=help_text,
        width=_CONTROL_WIDTH,
        **bind_widget(values, parameter, scope=_get_widget_scope(upload)),
    )
