from django.contrib.auth.models import User
from django.db import models


class SignInToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    single_use = models.BooleanField(default=False)
