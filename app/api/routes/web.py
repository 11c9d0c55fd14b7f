"""The web client's files."""

from fastapi import APIRouter

router = APIRouter()
