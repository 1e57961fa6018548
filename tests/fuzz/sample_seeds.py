"""Seeds for sample_fuzz.c: the samples of the session's seeds, each after its attr."""

import perfdata
from session_seeds import varied


def seeds() -> list[bytes]:
    recording = varied(big_endian=False)
    recording.attr_size = 144
    samples = [record for record in recording.records if record[0] == perfdata.SAMPLE]
    return [recording.attr(e) + sample for e, sample in zip(recording.events, samples, strict=True)]
