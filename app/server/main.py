"""Builds each feature, hands it what it needs, and starts the background work. Features come in their import order."""

import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import partial
from typing import Any

from app.engine.game import AnyGame
from app.server.access.idempotency import Idempotency
from app.server.access.quotas import Quotas
from app.server.access.service import AccessService
from app.server.deliveries import outbox
from app.server.deliveries.courier import Courier
from app.server.deliveries.outbox import Outbox
from app.server.kit.budget import Activity, TimeBudget
from app.server.kit.clock import FOLLOW_SECONDS, Clock
from app.server.kit.database import Database
from app.server.kit.leases.service import FLUSH_SECONDS, Leases
from app.server.kit.metrics import Metrics
from app.server.kit.outgoing import Outgoing
from app.server.kit.processes import ProcessPool
from app.server.kit.scheduler import Scheduler
from app.server.lessons import upkeep as lesson_upkeep
from app.server.lessons.creating import LessonFactory
from app.server.lessons.gradebook import Gradebook
from app.server.lessons.hosting import HostingService
from app.server.lessons.policies import TABLE_POLICY, WAITING_ROOM_POLICY
from app.server.lessons.pupils import PupilService
from app.server.lessons.reading import LessonReader
from app.server.lessons.rounds import Rounds
from app.server.lessons.runner import LessonRunner
from app.server.lessons.seating import Seater
from app.server.lessons.upkeep import LessonUpkeep
from app.server.lessons.writer import LessonWriter
from app.server.lti import grades as lti_grades
from app.server.lti.arrival import ArrivalService
from app.server.lti.choosing import ChoiceService
from app.server.lti.classroom import LessonClassroom
from app.server.lti.columns import Columns
from app.server.lti.enrolment import EnrolmentService
from app.server.lti.grades import GradeService
from app.server.lti.links import LinkService
from app.server.lti.login import LoginService
from app.server.lti.platform_api import PlatformApi
from app.server.lti.platform_keys import KeySets
from app.server.lti.preview import Previews
from app.server.lti.purge import purge_expired
from app.server.lti.registration import Registrar
from app.server.lti.signing import MessageSigner
from app.server.lti.single_session import SessionGrades
from app.server.lti.tickets import TicketStore
from app.server.matches.agents import AgentService
from app.server.matches.director import Director
from app.server.matches.queries import is_match_token, match_usage
from app.server.matches.reports import MatchReports
from app.server.matches.scheduling import MatchScheduler
from app.server.matches.service import MATCH_POLICY, MatchService
from app.server.matches.signals import MatchSignals
from app.server.packs.content_cache import ContentCache
from app.server.packs.languages import LanguageCache
from app.server.packs.media import MediaService
from app.server.packs.queries import is_pack_token, pack_usage
from app.server.packs.service import PackService
from app.server.privacy import retention
from app.server.privacy.erasure import Eraser
from app.server.privacy.retention import Retention
from app.server.privacy.service import ErasureService
from app.server.replays.service import ReplayService
from app.server.results.service import ResultService
from app.server.sessions.callers import Callers
from app.server.sessions.creating import SessionFactory
from app.server.sessions.listening.waiting import HEARTBEAT_SECONDS, ListeningService
from app.server.sessions.players import PlayerService
from app.server.sessions.policy import Policies
from app.server.sessions.presence import Presence
from app.server.sessions.queries import is_seat_token, newest_creation, session_usage
from app.server.sessions.queries.fast_store import FastStore, open_fast_store
from app.server.sessions.service import SessionService
from app.server.sessions.storage.cache import SessionCache
from app.server.sessions.storage.deleting import SessionDeleter
from app.server.sessions.storage.loader import SessionLoader
from app.server.sessions.storage.records import SessionRecords
from app.server.sessions.writing.deadlines import SWEEP_SECONDS, Sweeper
from app.server.sessions.writing.writer import Writer
from app.server.site.readiness import Readiness
from app.server.site.service import SiteService
from app.server.webhooks import sending as webhook_sending
from app.server.webhooks.sending import WebhookSender
from app.server.webhooks.service import WebhookService
from app.server.webhooks.subscriptions import REFRESH_SECONDS, Subscriptions
from app.settings import MIB, Settings

_BACKSTOP_SECONDS = 1


@asynccontextmanager
async def running_services(
    settings: Settings, all_games: Sequence[AnyGame], clock: Clock, metrics: Metrics
) -> AsyncIterator[dict[type, Any]]:
    """Run the service within the block. Gives the services by class, for `get_service`."""
    process_id, games = secrets.token_hex(4), {game.id: game for game in all_games}
    cache_bytes = settings.cache_megabytes * MIB // 2
    async with AsyncExitStack() as stack:
        # kit
        activity = Activity()
        budget = TimeBudget(activity)
        database = stack.enter_context(closing(Database(settings.database_url, budget)))
        fast_store = open_fast_store(database, process_id)
        stack.push_async_callback(fast_store.close)
        leases = Leases(process_id, clock, fast_store)
        stack.push_async_callback(leases.close)
        processes = ProcessPool()
        stack.push_async_callback(processes.close)
        outgoing = Outgoing(allow_private=settings.allow_private_targets)

        # access
        access = AccessService(settings, clock, database, (is_seat_token, is_pack_token, is_match_token))
        quotas = Quotas(settings, database, (pack_usage, session_usage, match_usage))
        idempotency = Idempotency(database, fast_store, clock, quotas)

        # packs
        languages = LanguageCache(all_games)
        content = ContentCache(database, budget, cache_bytes)
        media = MediaService(settings, database, clock, processes, quotas, idempotency)
        packs = PackService(database, clock, budget, processes, access, idempotency, content, media)

        # sessions
        loader = SessionLoader(games, content, Policies(MATCH_POLICY, TABLE_POLICY, WAITING_ROOM_POLICY))
        cache = SessionCache(database, fast_store, loader, languages, content, settings.cached_sessions, cache_bytes)
        records = SessionRecords(database, budget, loader)
        deleter = SessionDeleter(database, cache)
        writer = Writer(settings, process_id, clock, activity, database, fast_store, loader, languages, content, cache)
        sweeper = Sweeper(clock, database, leases, fast_store, cache, writer)
        stack.push_async_callback(sweeper.close)
        await stack.enter_async_context(writer.running())
        presence = Presence(clock, database, cache.rooms)
        callers = Callers(database, access, cache, presence, loader.policies)
        factory = SessionFactory(games, clock, budget, idempotency, languages, content, loader, writer)
        sessions = SessionService(database, fast_store, access, quotas, cache, writer, factory)
        players = PlayerService(clock, database, idempotency, content, cache, writer)
        listening = ListeningService(settings, clock, access, cache)

        # replays, results and erasure
        replays = ReplayService(database, budget, content, records)
        results = ResultService(budget, processes, records)
        eraser = Eraser(clock, database, loader, cache, records, writer, lesson_upkeep.erase_pupils)
        erasures = ErasureService(database, idempotency, eraser)

        # matches
        signals = MatchSignals()
        matches = MatchService(
            settings, clock, database, budget, access, idempotency, languages, factory, deleter, signals
        )
        agents = AgentService(clock, database, cache, writer, listening, signals)
        reports = MatchReports(database, budget, loader)
        director = Director(
            clock, database, budget, quotas, languages, content, loader, cache, writer, factory, signals
        )
        cache.observers.append(signals.observe)
        sessions.refusal_observers.append(agents.count_if_invalid)

        # lessons
        gradebook = Gradebook(clock, database, budget, loader, cache)
        seater = Seater(database, budget, content, factory)
        rounds = Rounds(database, presence, seater)
        lesson_writer = LessonWriter(database, access, quotas, loader, cache, writer, gradebook)
        runner = LessonRunner(clock, database, gradebook, rounds, lesson_writer)
        lesson_factory = LessonFactory(clock, idempotency, factory, writer)
        hosting = HostingService(rounds, runner, factory)
        players.lessons = pupils = PupilService(cache, presence, players, gradebook, seater, rounds, runner)
        lessons = LessonReader(clock, database, budget, fast_store, presence, listening, runner)
        upkeep = LessonUpkeep(settings, clock, database, fast_store, leases, deleter, runner)
        deleter.before_deleting.append(upkeep.release_tables)

        # webhooks
        subscriptions = Subscriptions(database)
        writer.is_subscribed = subscriptions.is_subscribed
        webhooks = WebhookService(clock, database, outgoing, idempotency, subscriptions)
        webhook_sender = WebhookSender(clock, database, outgoing)
        gradebook.consumers.append(webhook_sender.queue_lesson_calls)

        # LTI
        signer, tickets = MessageSigner(clock, database), TicketStore(clock, database)
        platforms = PlatformApi(clock, outgoing, signer)
        registrar = Registrar(settings, clock, database, outgoing, tickets)
        logins = LoginService(clock, database, tickets, KeySets(outgoing))
        lesson_classroom = partial(LessonClassroom, runner, rounds)
        links = LinkService(games, clock, database, quotas, cache, writer, lesson_factory, lesson_classroom)
        enrolment, previews = EnrolmentService(database, platforms), Previews(games, database, quotas, factory, writer)
        arrivals = ArrivalService(clock, database, cache, links, enrolment, previews)
        choices = ChoiceService(games, clock, database, packs, lesson_factory, signer, links)
        grades = GradeService(clock, database, cache, platforms, Columns(database, leases, platforms))
        gradebook.consumers.append(lti_grades.queue_changes)
        queue_grade = SessionGrades(clock, loader, cache).queue_grade

        # deliveries and retention, which run what the features above hand them
        consumers: list[outbox.Consumer] = [lesson_upkeep.count_notice, webhook_sender.queue_calls, queue_grade]
        notices = Outbox(clock, budget, database, leases, fast_store, cache, consumers)
        senders = {webhook_sending.KIND: webhook_sender.send, lti_grades.KIND: grades.send_grade}
        courier = Courier(clock, database, fast_store, senders)
        stack.push_async_callback(courier.stop)
        purges = Retention(
            settings,
            clock,
            database,
            leases,
            idempotency,
            deleter,
            [
                matches.purge,
                lambda _: upkeep.purge(),
                lambda _: purge_expired(database, clock),
                lambda _: media.purge(),
            ],
        )

        # site
        site, readiness = SiteService(games, budget, languages), Readiness(database, fast_store)
        metrics.read_gauges = lambda: {**cache.rooms.gauges(), "queued_moves": writer.queue_length}

        await outgoing.prepare()
        await clock.follow(fast_store.time)
        clock.check_against(await database.read(newest_creation))
        await subscriptions.refresh()  # before the first move or deadline

        # Background work, with the seconds between its runs. What has 0 waits for its own work.
        scheduler = Scheduler()
        stack.push_async_callback(scheduler.close)
        scheduler.repeat(FOLLOW_SECONDS, partial(clock.follow, fast_store.time))
        scheduler.repeat(FLUSH_SECONDS, leases.flush)
        scheduler.repeat(10, activity.collect_garbage_if_idle)
        scheduler.repeat(1, metrics.refresh)
        scheduler.repeat(SWEEP_SECONDS, sweeper.sweep)
        scheduler.repeat(_BACKSTOP_SECONDS, sweeper.find_sessions_ahead)
        scheduler.repeat(0, partial(fast_store.watch, cache.hint))
        scheduler.repeat(0, cache.follow_hints)
        scheduler.repeat(_BACKSTOP_SECONDS, cache.look_for_missed_changes)
        scheduler.repeat(HEARTBEAT_SECONDS, listening.send_heartbeats)
        scheduler.repeat(1, listening.watch_revocations)
        scheduler.repeat(REFRESH_SECONDS, subscriptions.refresh)
        scheduler.repeat(retention.POLL_SECONDS, purges.purge_if_due)
        scheduler.repeat(outbox.POLL_SECONDS, notices.drain)
        scheduler.repeat(0, courier.run)
        scheduler.repeat(0, MatchScheduler(database, leases, signals, director).run)
        scheduler.repeat(0, presence.flush_when_due)
        scheduler.repeat(lesson_upkeep.POLL_SECONDS, upkeep.run)
        stack.callback(cache.rooms.close)

        built = [metrics, budget, database, processes, access, idempotency, content, packs, loader, cache, records]
        built += [writer, callers, factory, sessions, players, listening, replays, results, erasures, matches, agents]
        built += [reports, webhooks, signer, tickets, registrar, logins, links, arrivals, choices, grades, notices]
        built += [deleter, media, courier, site, readiness, presence, lesson_factory, hosting, pupils, lessons, upkeep]
        yield {Settings: settings, Clock: clock, FastStore: fast_store} | {type(each): each for each in built}
