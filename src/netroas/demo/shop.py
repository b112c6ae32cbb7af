"""A fictional shop that teaches people to grow vegetables at home: what it sells and advertises."""

from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("America/Sao_Paulo")
DAYS = 365


class Product(NamedTuple):
    name: str
    price: Decimal
    sku: str = ""  # of those that are shipped


COURSE = Product("Curso Horta em Casa", Decimal("197.00"))
COURSE_ON_SALE = COURSE._replace(price=Decimal("147.00"))
KIT = Product("Kit Primeira Horta", Decimal("67.00"), "KIT-01")
BUMP = Product("Guia de Pragas", Decimal("27.00"))
UPSELL = Product("Curso Pomar em Vasos", Decimal("147.00"))
CLUB = Product("Clube da Horta", Decimal("39.90"))
SEEDS = Product("Sementes da Estação", Decimal("39.00"), "SEM-10")
# What buyers come back for, before shipping.
SUPPLIES = (
    Product("Adubo Orgânico", Decimal("79.00"), "ADU-5KG"),
    SEEDS,
    Product("Vasos Autoirrigáveis", Decimal("139.00"), "VAS-3UN"),
)
# Each SKU's cost, from so many days ago or from the start.
UNIT_COSTS = (
    ("KIT-01", "12.00", None),
    ("ADU-5KG", "21.00", None),
    ("ADU-5KG", "24.50", 75),
    ("SEM-10", "9.00", None),
    ("VAS-3UN", "48.00", None),
)


class Audience(NamedTuple):
    """How the people whom a campaign brings behave."""

    # The shares of card, Pix and boleto, and how many of each are paid.
    methods: tuple[float, float, float] = (0.52, 0.38, 0.10)
    pays: tuple[float, float, float] = (0.90, 0.78, 0.45)
    refunds: float = 0.06
    disputes: float = 0.02  # of card payments
    days_between_orders: float = 1000


IMPULSIVE = Audience((0.22, 0.38, 0.40), (0.70, 0.38, 0.15), 0.30, 0.14, days_between_orders=3000)
LOYAL = Audience(refunds=0.02, disputes=0.005, days_between_orders=48)


class Campaign(NamedTuple):
    channel: str
    name: str
    budget: float  # a day
    checkout_cost: float  # the spend that brings one checkout, paid or not
    adsets: tuple[str, ...]
    ads: tuple[str, ...]
    product: Product = COURSE
    audience: Audience = Audience()
    # The panel counts every checkout as a sale, times this for the views that it takes credit for.
    claims: float = 1.0
    first_day: date = date.min
    last_day: date = date.max
    # Its checkouts come from an e-mail, weeks after its ads brought this many sign-ups for each.
    leads_per_checkout: int = 0
    # What its link gives as utm_campaign, in place of its name and ids.
    broken_link: str = ""


def campaigns(today: date) -> list[Campaign]:
    videos = ("Vídeo Colheita", "Carrossel Passo a Passo")
    friday = black_friday(today)
    remarketing = Campaign("meta", "Remarketing Carrinho", 110, 85, ("Visitantes 7 dias",), videos)
    return [
        # The clear winner.
        Campaign("meta", "Público Semelhante", 520, 76, ("Compradores 1%", "Alunos 3%"), videos),
        # The best in the panel, which counts boletos that nobody pays and sales that go back.
        Campaign(
            *("meta", "Oferta Relâmpago", 700, 75, ("Aberto 25-54", "Aberto 55+")),
            ads=("Vídeo Só Hoje", "Imagem Últimas Vagas"),
            audience=IMPULSIVE,
            claims=1.4,
        ),
        # About breaks even.
        Campaign("meta", "Interesses Jardinagem", 440, 130, ("Plantas", "Vida Saudável"), videos),
        # Loses on the first order, and earns it back as its buyers return.
        Campaign(
            "meta", "Kit Primeira Horta", 170, 92, ("Apartamentos",), ("Vídeo Caixa",), KIT, LOYAL
        ),
        # Made anew under the same name, so a link that gives only the name could mean either.
        remarketing._replace(last_day=today - timedelta(days=201)),
        remarketing._replace(first_day=today - timedelta(days=200)),
        Campaign(
            *("meta", "Black Friday", 900, 70, ("Lista de Espera",), videos, COURSE_ON_SALE),
            first_day=friday - timedelta(days=4),
            last_day=friday + timedelta(days=3),
        ),
        # Too new and too small to judge.
        Campaign(
            *("meta", "Teste Reels Varanda", 60, 105, ("Aberto",), ("Reels Varanda",)),
            first_day=today - timedelta(days=4),
        ),
        Campaign("google", "Pesquisa Marca", 70, 70, ("Marca",), ("Site Oficial",), claims=0.9),
        Campaign(
            *("google", "Pesquisa Como Plantar", 260, 118, ("Horta Vertical", "Temperos")),
            ads=("Aprenda a Plantar",),
            claims=0.9,
        ),
        Campaign("tiktok", "Antes e Depois", 260, 185, ("Aberto 18-44",), ("Varanda", "Cozinha")),
        # A free class, whose newest leads have not had their e-mail yet.
        Campaign(
            *("meta", "Aula Gratuita", 110, 80, ("Iniciantes",), ("Convite Aula",)),
            first_day=today - timedelta(days=150),
            last_day=today - timedelta(days=13),
            leads_per_checkout=12,
        ),
        Campaign(
            *("meta", "Semana da Horta", 150, 80, ("Iniciantes",), ("Convite Semana",)),
            first_day=today - timedelta(days=12),
            leads_per_checkout=12,
        ),
        # Makes money, and shows none until a rule mends its link.
        Campaign(
            *("meta", "Depoimentos de Alunos", 190, 76, ("Engajados",), ("Vídeo Depoimentos",)),
            first_day=today - timedelta(days=24),
            broken_link="depoimento-de-alunos",
        ),
    ]


def black_friday(today: date) -> date:
    """The latest one whose week has begun."""
    # It falls from 23 to 29 November.
    fridays = (
        latest - timedelta(days=(latest.weekday() - 4) % 7)
        for latest in (date(today.year, 11, 29), date(today.year - 1, 11, 29))
    )
    return next(friday for friday in fridays if friday - timedelta(days=4) <= today)
