"""The choice of a project's learner, and of the locale in which a site writes dates and numbers."""

from datetime import date
from functools import cache

from annotator.models import Project, Site
from learner.dataset.datatypes import locales
from learner.validation.laboratory.variants import Variant

_LOCALES = (
    "en_GB", "en_US", "en_AU", "en_IN", "ar_EG", "cs_CZ", "da_DK", "de_CH", "de_DE", "el_GR", "es_ES", "es_MX", "fi_FI",
    "fr_FR", "he_IL", "hr_HR", "hu_HU", "id_ID", "it_IT", "ja_JP", "ko_KR", "nb_NO", "nl_NL", "pl_PL", "pt_BR", "pt_PT",
    "ro_RO", "ru_RU", "sv_SE", "tr_TR", "uk_UA", "vi_VN", "zh_CN",
)  # fmt: skip


def choose_learner(project: Project, variant: Variant) -> None:
    variant.check()
    project.learner = variant.learner
    project.base_learner, project.scorer = variant.base_learner or "", variant.scorer or ""
    project.save(update_fields=["learner", "base_learner", "scorer"])


def choose_locale(site: Site, locale: str) -> None:
    """Sets the site's locale. With none, the pages and their values decide."""
    site.locale = locales.checked(locale) if locale.strip() else ""
    site.save(update_fields=["locale"])


def locale_choices(site: Site) -> list[tuple[str, str]]:
    """Each locale with its name, a date and a number, since the answer settles both."""
    return [(locale, _described(locale)) for locale in dict.fromkeys(filter(None, (*_LOCALES, site.locale)))]


@cache
def _described(locale: str) -> str:
    from babel import Locale
    from babel.dates import format_date
    from babel.numbers import format_decimal

    day, number = format_date(date(2025, 12, 31), "short", locale), format_decimal(1234.5, locale=locale)
    return f"{Locale.parse(locale).get_display_name('en')}: {day} and {number}"


def variation_points() -> dict[str, object]:
    """The base learners and scorers of the paper's learner, for a form."""
    from learner.learners.paper import base_learners, scoring

    return {
        "base_learners": list(base_learners.BASE_LEARNERS),
        "scorers": list(scoring.SCORERS),
        "default_base_learner": base_learners.DEFAULT,
        "default_scorer": scoring.DEFAULT,
    }
