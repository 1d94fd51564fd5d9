"""The first start of Roller, which makes its owner and the demo project."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.demo.project import create_demo
from annotator.services.accounts.users import OWNER


@transaction.atomic
def owner() -> User:
    user = User.objects.filter(username=OWNER).first()
    if user is None:
        user = User.objects.create_superuser(OWNER)
        create_demo(user)
    return user
