"""A prediction's summary, in plain words."""

from typing import Any

from nucleocast.genome import list_names

_IN_WORDS = {"rt_ratio": "the early/late ratio", "gc": "GC content", "genes": "gene counts"}


def in_words(inputs: list[str]) -> str:
    return ", ".join(_IN_WORDS.get(name, name) for name in inputs)


def verdict(summary: dict[str, Any]) -> str:
    inputs = in_words(summary["inputs_used"])
    if error := summary["expected_error"]:
        sentences = [
            f"From {inputs}, expect the peak to be {error['arfe']:.1f} fractions off on average "
            f"(KL {error['kl']:.2g}), going by {error['basis']}."
        ]
    else:
        sentences = [f"Predicted from {inputs}. This model's error on this cell line has not been measured."]
    if summary["out_of_range"]:
        sentences += ["This sample is outside the training range, so the error may be far larger."]
        sentences += summary["out_of_range"]
    sentences += [f"{name} was not used: {reason}." for name, reason in summary["inputs_ignored"].items()]
    if summary["untrained_chroms"]:
        sentences.append(
            f"Predictions on {list_names(summary['untrained_chroms'])} are untrained: it saw only autosomes."
        )
    if summary["seen_chroms"]:
        sentences.append(
            f"The model was trained or validated on {len(summary['seen_chroms'])} of this sample's chromosomes."
        )
    return " ".join(sentences)
