"""Label schemes that a new project can start from."""

from annotations.projects.projects import LabelSpec

SENTIMENT = (
    LabelSpec("NEG", "Sentiment", "The text is unfavourable."),
    LabelSpec("POS", "Sentiment", "The text is favourable."),
)

# After Beckh et al.: five final classes, and the flowchart's nodes merged by topic (Table 2).
# Each is described as a passage might put it, in English and in German. A model wrote both.
_READINESS = "AI readiness"
_READINESS_LABELS = (
    (
        "Not AI relevant",
        _READINESS,
        "The subject has no task that software could learn or perform.",
        "Der Gegenstand enthält keine Aufgabe, die eine Software erlernen oder ausführen könnte.",
    ),
    (
        "Not AI ready",
        _READINESS,
        "This task must be done by a person, and automated methods are not permitted.",
        "Diese Aufgabe muss ein Mensch ausführen; automatisierte Verfahren sind nicht zulässig.",
    ),
    (
        "Marginally AI ready",
        _READINESS,
        "Automated methods may be used only in exceptional cases and with approval.",
        "Automatisierte Verfahren dürfen nur ausnahmsweise und mit Genehmigung eingesetzt werden.",
    ),
    (
        "Almost AI ready",
        _READINESS,
        "Automated methods may be used if they are shown to be equivalent.",
        "Automatisierte Verfahren dürfen eingesetzt werden, wenn ihre "
        "Gleichwertigkeit nachgewiesen ist.",
    ),
    (
        "AI ready",
        _READINESS,
        "Artificial intelligence may be used for this task under the following conditions.",
        "Für diese Aufgabe darf künstliche Intelligenz unter den folgenden "
        "Bedingungen eingesetzt werden.",
    ),
    (  # A1
        "From an AI committee",
        None,
        "This document was prepared by the committee for artificial intelligence.",
        "Dieses Dokument wurde vom Ausschuss für künstliche Intelligenz erarbeitet.",
    ),
    (  # A2
        "Mentions AI",
        None,
        "Artificial intelligence, machine learning or neural networks are used.",
        "Es werden künstliche Intelligenz, maschinelles Lernen oder neuronale Netze eingesetzt.",
    ),
    (  # E1, K4
        "Legal restrictions",
        None,
        "By law, only an authorised person or body may carry out this test or take this decision.",
        "Diese Prüfung oder Entscheidung darf nur eine zugelassene Stelle oder "
        "befähigte Person vornehmen.",
    ),
    (  # E2
        "AI requirements",
        None,
        "The AI system and its training data shall be validated, documented and monitored.",
        "Das KI-System und seine Trainingsdaten sind zu validieren, zu "
        "dokumentieren und zu überwachen.",
    ),
    (  # E3, K5.1, K5.2
        "Technology-neutral",
        None,
        "Any other method or technique may be used if it achieves an equivalent result.",
        "Andere Verfahren oder Techniken sind zulässig, wenn sie ein "
        "gleichwertiges Ergebnis erreichen.",
    ),
    (  # EK1
        "Cites AI standards",
        None,
        "The risks of AI shall be managed according to ISO/IEC 23894 or ISO/IEC 42001.",
        "Die Risiken der KI sind nach ISO/IEC 23894 oder ISO/IEC 42001 zu behandeln.",
    ),
    (  # EK2.1, EK2.2, K6
        "AI discouraged",
        None,
        "A person shall do this by hand or on site, and not by an automatic system.",
        "Dies muss eine Person von Hand oder vor Ort tun, und nicht ein automatisches System.",
    ),
    (  # K1
        "AI could take over",
        None,
        "The parts shall be inspected visually, and defects shall be detected and assessed.",
        "Die Teile sind durch Sichtprüfung zu kontrollieren, und Mängel sind "
        "zu erkennen und zu bewerten.",
    ),
    (  # K2
        "AI used in practice",
        None,
        "Software evaluates the measurements or images automatically.",
        "Die Messwerte oder Bilder werden von einer Software automatisch ausgewertet.",
    ),
    (  # K3
        "Affects AI life cycle",
        None,
        "Software and data shall be tested, protected and checked again after every change.",
        "Software und Daten sind zu prüfen, zu schützen und nach jeder Änderung erneut zu prüfen.",
    ),
    (  # K5.1a, K5.2a
        "AI feasible",
        None,
        "Measurements are recorded continuously and analysed to monitor the condition.",
        "Messwerte werden fortlaufend aufgezeichnet und ausgewertet, um den Zustand zu überwachen.",
    ),
)
AI_READINESS = tuple(
    LabelSpec(name, group, english) for name, group, english, _ in _READINESS_LABELS
)
AI_READINESS_IN_GERMAN = tuple(
    LabelSpec(name, group, german) for name, group, _, german in _READINESS_LABELS
)

SCHEMES: dict[str, tuple[LabelSpec, ...]] = {
    "Sentiment": SENTIMENT,
    "AI readiness of standards": AI_READINESS,
    "AI readiness, described in German": AI_READINESS_IN_GERMAN,
    "Empty": (),
}
