"""The ids that several models' examples share, so that together they tell one story."""

SESSION_ID = "ses_1a2b3c4d5e6f708192a3b4c5d6e7f80912a"
LESSON_ID = "les_1a2b3c4d5e6f708192a3b4c5d6e7f80912a"
PACK_ID = "pak_1a2b3c4d5e6c1d2e3f405162738495a6b7c"
MEDIA_URL = "/v1/media/med_7c1e94b0d35a4f68a2e0b9c47d81f356"
DIGEST = "5f1d0c9a7be24e63" * 4
