"""A stand-in for the download services, on loopback, with a small made-up TCGA project."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest

SAMPLES = [f"TCGA-05-{i:04}-01A" for i in range(40)]
GENES = [f"ENSG{i:011}.1" for i in range(12)]


def tsv(frame):
    return gzip.compress(frame.to_csv(sep="\t").encode())


def xena_files():
    rng = np.random.default_rng(0)
    index = pd.Index(SAMPLES, name="sample")
    counts = pd.DataFrame(np.log2(rng.poisson(20, (12, 40)) + 1), GENES, SAMPLES)
    survival = pd.DataFrame({"OS.time": rng.integers(9, 3000, 40), "OS": [0, 1] * 20}, index)
    clinical = pd.DataFrame({"age_at_index.demographic": rng.integers(40, 80, 40)}, index)
    record = 'chr1\tHAVANA\tgene\t1\t9\t.\t+\t.\tgene_id "{}"; gene_type "{}"; gene_name "G{}";\n'
    gtf = "".join(
        record.format(g, ("lncRNA", "protein_coding")[i % 2], i) for i, g in enumerate(GENES)
    )
    return {
        "/download/TCGA-LUAD.star_counts.tsv.gz": tsv(counts),
        "/download/TCGA-LUAD.survival.tsv.gz": tsv(survival),
        "/download/TCGA-LUAD.clinical.tsv.gz": tsv(clinical),
        GTF: gzip.compress(gtf.encode()),
    }


GTF = "/pub/databases/gencode/Gencode_human/release_36/gencode.v36.annotation.gtf.gz"


@pytest.fixture
def server(monkeypatch):
    """Serves `files`; a list gives one answer after another, and a number is a status."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            answer = served.files.get(self.path, 404)
            answer = answer.pop(0) if isinstance(answer, list) else answer
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(b"" if isinstance(answer, int) else answer)

        def log_message(self, *args):
            pass

    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.asked = xena_files(), []
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()
