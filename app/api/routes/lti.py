"""LTI 1.3."""

from fastapi import APIRouter

router = APIRouter()
