"""A run while it is being made: its folder, the replies that it keeps, and at last its record."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self

from nbretouch._core.errors import Fix, ImageToolsError, ProviderError, StoreError
from nbretouch._core.reports import Notice
from nbretouch._imaging.formats import extension
from nbretouch._providers.base import Reply
from nbretouch._store import copies
from nbretouch._store import replies as reply_files
from nbretouch._store.lineage import run_id_of
from nbretouch._store.lookup import in_memory
from nbretouch._store.records import FORMAT, EditRecord, GenerateRecord, Plan
from nbretouch._store.replies import Answers
from nbretouch._store.results import NOT_STORED, Output, SourceInfo, StoredEdit, StoredResult
from nbretouch._store.runs import Run

from .check import Verdict
from .request import EditRequest

if TYPE_CHECKING:
    from .finish import Draft, Picture

_LONGEST_TEXT = 20_000


class OpenRun:
    """As a context, it removes the folder again if the run fails with nothing to keep."""

    plan: Plan

    def __init__(self, verdict: Verdict) -> None:
        self._verdict, self._lookup = verdict, verdict.lookup
        self._run: Run | None = None
        self._covered_words: list[str] = []
        self._replies = dict(verdict.answers.replies) if verdict.answers else {}
        self._order = list(self._replies)
        if verdict.answers and verdict.answers.plan:
            self.plan = verdict.answers.plan

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._run:
            self._run.abandon()

    @property
    def replies(self) -> dict[int, Reply]:
        """By call, in the order of their outputs: those of an earlier try come first."""
        return {call: self._replies[call] for call in sorted(self._replies, key=self._position)}

    @property
    def can_finish(self) -> bool:
        """Whether there is anything to show."""
        return bool(self._replies)

    def claim(self, *, resume: bool = True) -> None:
        """Take the folder that holds the earlier replies if it awaits more, or else a new one."""
        lookup, answers, stored = self._lookup, self._verdict.answers, self._verdict.stored
        earlier = answers.run if resume and answers and lookup.store.owns(answers.run) else None
        if earlier and earlier.is_finished and not (stored and stored.run_id == earlier.id):
            earlier = None
        inputs = list(filter(None, map(run_id_of, self._verdict.request.input_paths)))
        try:
            self._run = lookup.store.claim(lookup.kind, lookup.key, inputs, earlier)
        except StoreError:
            if not self._verdict.is_free:  # what was paid for can still be finished in memory
                raise

    def follow(self, plan: Plan) -> None:
        """Go on with the earlier replies that fit the way in which the request is sent now."""
        answers, route = self._verdict.answers, self._verdict.route
        if answers and len(answers.outputs) >= self._verdict.request.options.n:
            plan = plan.with_nothing_to_compose(len(answers.outputs))
            answers = Answers(answers.run, None, {}, answers.outputs)
        self.plan = replace(plan, revision=route.provider.revision if route else 0)
        self._replies = answers.for_plan(plan) if answers else {}
        self._order = list(self._replies)
        if answers and not self._replies:
            if self._verdict.stored:
                raise ImageToolsError("The missing images would not match the stored ones.")
            self.__exit__()
            self.claim(resume=False)
        self._keep_all()

    def keep(self, call: int, reply: Reply) -> None:
        self._replies[call] = reply
        self._keep_all([call])

    def commit(self, draft: "Draft") -> StoredResult:
        """Write the images, then the record. If that fails, the images come back in memory."""
        run = self._run or self._lookup.store.run(self._lookup.kind, self._lookup.key)
        self._covered_words = draft.covered_words
        for call in draft.unanswered:
            del self._replies[call]
            reply_files.forget(run, call)
        if not self.can_finish:
            in_memory.pop(self._lookup.identity, None)
            raise ProviderError(
                f"{self.plan.provider} answered with something that is not a picture.",
                "It may have been billed. If you set a base URL, check that.",
                fix=Fix.RETRY,
                may_be_billed=True,
            )
        try:
            return self._write(draft)
        except OSError as error:
            self._hold(run)
            lost = Notice(
                NOT_STORED,
                f"This result could not be stored ({error.strerror}) and lives only in this kernel. "
                "Save it to keep it.",
            )
            outputs = [
                self._output(picture, number, None) for number, picture in enumerate(draft.pictures, 1)
            ]
            return self._result(replace(draft, notices=[*draft.notices, lost]), run, outputs)

    def _position(self, call: int) -> tuple[int, int]:
        return self._order.index(call) if call in self._order else len(self._order), call

    def _keep_all(self, calls: list[int] | None = None) -> None:
        """On a full disk the replies go on in memory."""
        if self._run:
            try:
                self._write_replies(self._run, calls or list(self._replies))
            except OSError:
                self._hold(self._run)

    def _hold(self, run: Run) -> None:
        if self.plan.is_generative:
            in_memory[self._lookup.identity] = Answers(run, self.plan, self.replies)

    def _write_replies(self, run: Run, calls: list[int]) -> None:
        """The built-in editor's are not kept, since it gives the same again for nothing."""
        for call in calls if self.plan.is_generative else ():
            reply_files.keep(run, call, self._replies[call], self.plan, self._position(call)[0])

    def _write(self, draft: "Draft") -> StoredResult:
        if (run := self._run) is None:
            raise PermissionError(0, "its folder cannot be written")
        self._lookup.store.make_folder(self._lookup.kind)  # it may have been deleted to make room
        run.run_folder.mkdir(exist_ok=True)
        self._write_replies(run, [call for call in self._replies if not reply_files.is_kept(run, call)])
        outputs = [self._output(picture, number, run) for number, picture in enumerate(draft.pictures, 1)]
        result = self._result(draft, run, outputs)
        kind = EditRecord if isinstance(result, StoredEdit) else GenerateRecord
        run.commit(kind(format=FORMAT, result=result, fingerprint=self._lookup.fingerprint))  # type: ignore[arg-type]
        in_memory.pop(self._lookup.identity, None)
        for picture in draft.pictures:
            if picture.pixel_digest:
                for digest in (picture.pixel_digest, hashlib.sha256(picture.data).hexdigest()):
                    copies.note(digest, picture.size, picture.covers, self._lookup.store.root)
        return result

    def _output(self, picture: "Picture", number: int, run: Run | None) -> Output:
        def written(stem: str, data: bytes | None, media_type: str) -> Any:
            name = f"{stem}-{number}.{extension(media_type)}"
            return reply_files.store_image(run, name, data) if run and data else None

        output = Output(
            number=number,
            raw_path=picture.raw and written("raw", *picture.raw),
            path=written("image", picture.data, picture.media_type),
            thumbnail_path=written("thumbnail", picture.thumbnail, "image/jpeg"),
            media_type=picture.media_type,
            width=picture.size[0],
            height=picture.size[1],
            revised_prompt=self._words(picture.revised_prompt),
            covers=picture.covers,
            trace=picture.trace,
            kept=picture.kept,
            lock_note=picture.lock_note,
        )
        output._unstored = None if run else (picture.data, picture.thumbnail)
        return output

    def _result(self, draft: "Draft", run: Run, outputs: list[Output]) -> StoredResult:
        request, plan, answers = self._verdict.request, self.plan, self._verdict.answers
        is_borrowed = answers and answers.run != run and self._verdict.is_free
        shared: dict[str, Any] = {
            "run_id": run.id,
            "created_at": datetime.now(UTC),
            "provider": plan.provider,
            "model": plan.model,
            "prompt": self._masked(request.prompt),
            "take": request.options.take,
            "outputs": outputs,
            "warnings": [Notice(n.code, self._masked(n.message)) for n in dict.fromkeys(draft.notices)],
            "usage": draft.usage,
            "response_text": self._words(draft.response_text),
            "prompt_feedback": self._words(draft.prompt_feedback),
            "is_generative": plan.is_generative,
            "revision": plan.revision,
            "server": plan.server or None,
            "is_complete": len(self._replies) == len(plan.counts),
            "shares_replies": bool(is_borrowed and self._lookup.results()),
        }
        if not isinstance(request, EditRequest):
            return StoredResult(**shared)
        return StoredEdit(
            **shared,
            **about_source(request),
            parent_id=request.parent.run_id if request.parent else None,
            parent_number=request.parent.number if request.parent else None,
            region=plan.region,
            covers=tuple(cover for cover in draft.covers if cover.image == 1),
            redaction=request.redaction,
            covers_faces=request.covers_faces,
            lock=draft.lock,
        )

    def _words(self, text: str | None) -> str | None:
        """A provider's words may repeat the prompt, and must not make the record too large to read back."""
        return text and self._masked(text[:_LONGEST_TEXT])

    def _masked(self, text: str) -> str:
        return self._verdict.request.masked(text, self._covered_words)


def about_source(request: EditRequest) -> dict[str, Any]:
    """The fields of a result that say where its pictures came from."""
    source = request.source
    info = SourceInfo(
        requested_path=source.requested_path,
        resolved_path=source.resolved_path,
        size_bytes=len(source.content) if isinstance(source.content, bytes) else None,
        width=source.size[0],
        height=source.size[1],
        via_link=source.via_link,
        is_figure=source.is_figure,
        digest=source.digest,
    )
    return {"source": info, "input_paths": request.input_paths}
