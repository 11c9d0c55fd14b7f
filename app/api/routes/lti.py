"""LTI 1.3."""

from fastapi import APIRouter

from app.api.routes import lti_grades

router = APIRouter()
router.include_router(lti_grades.router)
