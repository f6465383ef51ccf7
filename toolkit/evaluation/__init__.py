"""Scores predicted triples against gold ones."""
