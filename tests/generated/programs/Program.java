import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.math.BigDecimal;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import parlour.ApiClient;
import parlour.ApiException;
import parlour.api.*;
import parlour.model.*;

/** Plays and reads through the client of openapi-generator's `java`, with the library `native`. */
public class Program {
  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("read")) {
      read(new File(arguments[1]));
    } else {
      playAll(arguments[1], arguments[2]);
    }
  }

  static ApiClient connect(String url, String token) {
    var client = new ApiClient();
    client.updateBaseUri(url);
    return client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + token));
  }

  static void playAll(String url, String key) throws Exception {
    var file = Files.createTempFile("questions", ".csv");
    var rows = IntStream.range(0, 5).mapToObj(n -> "Which is " + n + "?," + n + ",x,y,z,A\n").toList();
    Files.writeString(file, "question,a,b,c,d,answer\n" + String.join("", rows));
    // The generated method would send the file's name, as JSON.
    var bytes = BodyPublishers.ofFile(file);
    var uploader = connect(url, key);
    uploader.setRequestInterceptor(uploader.getRequestInterceptor().andThen(request -> request.POST(bytes)));
    var upload = PacksApi.APIImportPackRequest.newBuilder().body(file.toFile()).build();
    var pack = new PacksApi(uploader).importPack(upload);
    Files.delete(file);

    var picture = new PicturesApi(connect(url, key)).getCardPicture("oros-1");
    if (!Files.readString(picture.toPath()).contains("<svg")) {
      throw new IllegalStateException("That is no picture.");
    }

    var players = List.of(
        new PlayerCreate().name("Me"),
        new PlayerCreate().name("Ana").bot("skilled"),
        new PlayerCreate().name("Bruno").bot("skilled"));
    play(url, key, new SessionCreate(new BowlMemorySessionCreate()
        .game(BowlMemorySessionCreate.GameEnum.BOWL_MEMORY).players(players)
        .options(new BowlMemoryOptions().review(false))));
    play(url, key, new SessionCreate(new OneWordSessionCreate()
        .game(OneWordSessionCreate.GameEnum.ONE_WORD).players(players)));
    play(url, key, new SessionCreate(new SuitQuizSessionCreate()
        .game(SuitQuizSessionCreate.GameEnum.SUIT_QUIZ).players(players)
        .options(new SuitQuizOptions().pace(SuitQuizOptions.PaceEnum.TOGETHER).questions(pack.getId()))));
  }

  /** What the loop needs of any game's turn. */
  record Position(String status, String cursor, String step, List<String> actions, Object view) {
    static Position of(Turn any) {
      var turn = any.getActualInstance();
      if (turn instanceof BowlMemoryTurn t) {
        return new Position(t.getStatus(), t.getCursor(), t.getStep(), t.getActions(), t.getView().getActualInstance());
      }
      if (turn instanceof OneWordTurn t) {
        return new Position(t.getStatus(), t.getCursor(), t.getStep(), t.getActions(), t.getView().getActualInstance());
      }
      if (turn instanceof SuitQuizTurn t) {
        return new Position(t.getStatus(), t.getCursor(), t.getStep(), t.getActions(), t.getView().getActualInstance());
      }
      var t = any.getUnknownTurn();
      return new Position(t.getStatus(), t.getCursor(), t.getStep(), t.getActions(), null);
    }
  }

  static void play(String url, String key, SessionCreate request) throws ApiException {
    var creation = SessionsApi.APICreateSessionRequest.newBuilder().sessionCreate(request).build();
    var seat = new SessionsApi(connect(url, key)).createSession(creation).getSeats().get(0);
    var id = seat.getSessionId();
    new HostApi(connect(url, key)).startSession(HostApi.APIStartSessionRequest.newBuilder().sessionId(id).build());
    var me = new PlayApi(connect(url, seat.getToken()));
    var reading = PlayApi.APIGetTurnRequest.newBuilder().sessionId(id);
    var now = Position.of(me.getTurn(reading.build()));
    while (now.status().equals("playing")) {
      if (!now.actions().isEmpty()) {
        try {
          var submission = new Submission().step(now.step()).action(answer(now.view()));
          var move = PlayApi.APISubmitRequest.newBuilder().sessionId(id).submission(submission);
          now = Position.of(me.submit(move.idempotencyKey(UUID.randomUUID().toString()).build()));
          continue;
        } catch (ApiException refusal) {
          if (refusal.getCode() != 409) { // a conflict is a lost race
            throw refusal;
          }
        }
      }
      now = Position.of(me.getTurn(reading.after(now.cursor()).waitSeconds(BigDecimal.valueOf(25)).build()));
    }
  }

  static GameAction answer(Object view) {
    if (view instanceof PickView pick) {
      var ids = pick.getTable().stream().limit(pick.getNeeded()).map(TableObject::getId).toList();
      return new GameAction(new Take().type(Take.TypeEnum.TAKE).objectIds(ids));
    }
    if (view instanceof RecallView) {
      return new GameAction(new WriteNote().type(WriteNote.TypeEnum.NOTE).text("a key"));
    }
    if (view instanceof OwnerHideView hide) {
      return new GameAction(new Hide().type(Hide.TypeEnum.HIDE).objectId(hide.getBowl().get(0).getId()));
    }
    if (view instanceof GuessMissingView) {
      return new GameAction(new GuessObject().type(GuessObject.TypeEnum.GUESS).text("button"));
    }
    if (view instanceof ChooseView choose) {
      return new GameAction(new Choose().type(Choose.TypeEnum.CHOOSE).number(choose.getNumbers().get(0)));
    }
    if (view instanceof WriterCluesView writing) {
      var words = List.of("100", "200").subList(0, writing.getCluesNeeded());
      return new GameAction(new Clues().type(Clues.TypeEnum.CLUES).words(words));
    }
    if (view instanceof GuessView) {
      return new GameAction(new GuessWord().type(GuessWord.TypeEnum.GUESS).word("lantern"));
    }
    if (view instanceof QuestionView) {
      return new GameAction(new AnswerQuestion().type(AnswerQuestion.TypeEnum.ANSWER).option(0));
    }
    if (view instanceof CardsView) {
      return new GameAction(new Stand().type(Stand.TypeEnum.STAND));
    }
    return new GameAction(new Ready().type(Ready.TypeEnum.READY));
  }

  static void read(File cases) throws Exception {
    var json = new ApiClient().getObjectMapper();
    for (var each : json.readTree(cases)) {
      Object result;
      try {
        var model = decode(json, each);
        result = Map.of("body", model, "classes", model instanceof Turn turn ? classes(turn) : List.of());
      } catch (Exception error) {
        result = Map.of("error", error.toString());
      }
      System.out.write((json.writeValueAsString(result) + "\n").getBytes("UTF-8"));
    }
  }

  static Object decode(ObjectMapper json, JsonNode given) throws Exception {
    var body = given.get("body");
    if (!given.has("member")) {
      return json.treeToValue(body, Class.forName("parlour.model." + given.get("shape").asText()));
    }
    var action = new GameAction();
    var member = Class.forName("parlour.model." + given.get("member").asText());
    action.setActualInstance(json.treeToValue(body.get("action"), member));
    return new Submission().step(body.get("step").asText()).action(action);
  }

  static List<String> classes(Turn turn) {
    var name = turn.getActualInstance().getClass().getSimpleName();
    var view = Position.of(turn).view();
    return view == null ? List.of(name) : List.of(name, view.getClass().getSimpleName());
  }
}
