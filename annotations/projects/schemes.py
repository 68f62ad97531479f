"""Label schemes that a new project can start from."""

from annotations.projects.projects import LabelSpec

SENTIMENT = (
    LabelSpec("NEG", "Sentiment", "The text is unfavourable."),
    LabelSpec("POS", "Sentiment", "The text is favourable."),
)

# After Beckh et al.: five final classes, and the flowchart's nodes merged by topic (Table 2).
_READINESS = "AI readiness"
AI_READINESS = (
    LabelSpec("Not AI relevant", _READINESS),
    LabelSpec("Not AI ready", _READINESS),
    LabelSpec("Marginally AI ready", _READINESS),
    LabelSpec("Almost AI ready", _READINESS),
    LabelSpec("AI ready", _READINESS),
    LabelSpec("From an AI committee", None, "A1: an AI standards committee wrote the document."),
    LabelSpec("Mentions AI", None, "A2: the text names AI or a related topic."),
    LabelSpec("Legal restrictions", None, "E1, K4: the law limits the use of AI here."),
    LabelSpec("AI requirements", None, "E2: the text sets requirements specific to AI."),
    LabelSpec("Technology-neutral", None, "E3, K5.1, K5.2: high-level, tied to no technology."),
    LabelSpec("Cites AI standards", None, "EK1: it points to horizontal standards on AI risks."),
    LabelSpec("AI discouraged", None, "EK2.1, EK2.2, K6: AI is advised against or ruled out."),
    LabelSpec("AI could take over", None, "K1: AI could do a task or its quality assurance."),
    LabelSpec("AI used in practice", None, "K2: using AI here matters in practice."),
    LabelSpec("Affects AI life cycle", None, "K3: it brings new requirements or risks for AI."),
    LabelSpec("AI feasible", None, "K5.1a, K5.2a: AI can serve the document's main topic."),
)

SCHEMES: dict[str, tuple[LabelSpec, ...]] = {
    "Sentiment": SENTIMENT,
    "AI readiness of standards": AI_READINESS,
    "Empty": (),
}
