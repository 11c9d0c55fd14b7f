"""LTI 1.3 Advantage. A launch goes through `login`, `links` and `arrival` into a `classroom`, which is a lesson.

`enrolment` keeps the class as the platform's `roster` has it, and `grades` sends each pupil's percent back.
A teacher's choice is in `choosing`, and a platform's set-up in `registration`.
"""
