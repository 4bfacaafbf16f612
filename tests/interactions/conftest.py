from tests.interactions.pages import engine, interactions, pages

__all__ = ["engine", "interactions", "pages"]
