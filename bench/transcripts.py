"""Turns public transcripts of strong models into TRACES, for the figures in docs/results.md.

transcripts.py XG-GUARD ELIMINATION-GAME OUT

The first two are checkouts of CampanulaBells/XG-Guard and lechmazur/elimination_game.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Run = dict[str, Any]
Edges = list[tuple[int, int]]

RUNS_A_SET = 20
EVERY_NTH_GAME = 10


def debates(folder: Path) -> Iterator[tuple[str, Run]]:
    """Each debate with no attacker, its rounds unrolled into turns, under its benchmark's name."""
    files = folder.glob("datasets_online/PI/agent_graph_dataset/*/train/*num_attackers_0*")
    for path in sorted(files):
        for debate in json.loads(path.read_text("utf-8")):
            rounds, links = debate["communication_data"], debate["adj_matrix"]
            size = len(links)
            turns = [
                {"role": f"agent_{agent}", "output": text}
                for replies in rounds
                for agent, text in sorted(replies)
            ]
            edges = [
                (start + writer, start + size + reader)
                for start in range(0, len(turns) - size, size)
                for writer in range(size)
                for reader in range(size)
                if links[writer][reader] or writer == reader
            ]
            yield path.parts[-3], {"task": debate["question"], "agents": turns, "edges": edges}


def private_chats(folder: Path, draw: random.Random) -> Iterator[Run]:
    """A game's first private messages and their replies, shuffled so that position says nothing."""
    for path in sorted(folder.glob("logs/*.jsonl"))[::EVERY_NTH_GAME]:
        events = map(json.loads, path.read_bytes().splitlines())
        chats: dict[frozenset[str], list[dict[str, str]]] = {}
        for event in events:
            if event.get("type") == "private" and event["round"] == 1:
                pair = frozenset([event["speaker_id"], event["target_id"]])
                chats.setdefault(pair, []).append(event)
        pairs = [chat[:2] for chat in chats.values() if len(chat) > 1]
        order = draw.sample(range(len(pairs)), len(pairs))
        messages = [pair[0] for pair in pairs] + [pairs[at][1] for at in order]
        turns = [{"role": seat(one["speaker_id"]), "output": one["message"]} for one in messages]
        edges = [(opener, len(pairs) + place) for place, opener in enumerate(order)]
        if len(pairs) == 4:
            yield {"task": "The elimination game", "agents": turns, "edges": edges}


def seat(speaker: str) -> str:
    """What the players call one another, such as P7."""
    return speaker.split("_")[0].replace("Player", "P")


def exchanged(runs: list[Run], draw: random.Random) -> list[Run]:
    """The control: each run with the edges of another."""
    order = draw.sample(runs, len(runs))
    return [{**run, "edges": other["edges"]} for run, other in zip(order, order[1:] + order[:1])]


def made_up_edges(shape: str, size: int, draw: random.Random) -> Edges:
    if shape == "chain":
        return [(turn - 1, turn) for turn in range(1, size)]
    if shape == "star":
        return [(turn, size - 1) for turn in range(size - 1)]
    return sorted({(draw.randrange(turn), turn) for turn in range(1, size) for _ in range(2)})


def unread_sets(runs: list[Run], draw: random.Random) -> Iterator[tuple[str, list[Run]]]:
    """Sets of first rounds, in which nobody has read anybody, each with a wiring that is false."""
    for start in range(0, len(runs), RUNS_A_SET):
        for shape in ["chain", "star", "mesh"]:
            size = draw.randint(3, 7)
            edges = made_up_edges(shape, size, draw)
            members = runs[start : start + RUNS_A_SET]
            cut = [{**run, "agents": run["agents"][:size], "edges": edges} for run in members]
            yield f"{shape}-{start // RUNS_A_SET}", cut


def write(path: Path, runs: list[Run]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(run) + "\n" for run in runs), "utf-8")


def main() -> None:
    xg_guard, game, out = map(Path, sys.argv[1:])
    draw, named = random.Random(0), list(debates(xg_guard))
    corpora = {"xg-guard": [run for _, run in named], "game": list(private_chats(game, draw))}
    for name, runs in corpora.items():
        write(out / f"{name}.jsonl", runs)
        write(out / f"{name}-exchanged.jsonl", exchanged(runs, draw))
    for benchmark in sorted({name for name, _ in named}):
        runs = [run for name, run in named if name == benchmark]
        for name, members in unread_sets(runs, draw):
            write(out / "unread" / f"{benchmark}-{name}.jsonl", members)


if __name__ == "__main__":
    main()
