"""The lessons in menu order. The keys are part of class links, and must not change."""

from engine.lessons import blocking, center, messages, reviews, tipping

LESSONS = {
    "tipping": tipping.LESSON,
    "messages": messages.LESSON,
    "centre": center.LESSON,
    "reviews": reviews.LESSON,
    "blocking": blocking.LESSON,
}
