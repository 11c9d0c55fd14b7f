// Reads and writes through the models of openapi-generator's `kotlin`.
import com.google.gson.JsonObject
import com.google.gson.JsonParser
import java.io.File
import parlour.infrastructure.Serializer.gson
import parlour.models.*

fun model(name: String): Class<*> = Class.forName("parlour.models.$name")

fun decode(case: JsonObject): Any {
    val body = case["body"].asJsonObject
    val member = case["member"] ?: return gson.fromJson(body, model(case["shape"].asString))
    val action = gson.fromJson(body["action"], model(member.asString))
    return Submission(body["step"].asString, GameAction::class.java.getConstructor(action.javaClass).newInstance(action))
}

fun classes(any: Turn): List<String> {
    val view = when (val turn = any.actualInstance) {
        is BowlMemoryTurn -> turn.view.actualInstance
        is OneWordTurn -> turn.view.actualInstance
        is SuitQuizTurn -> turn.view.actualInstance
        else -> null
    }
    return listOfNotNull(any.actualInstance, view).map { it.javaClass.simpleName }
}

fun main(arguments: Array<String>) {
    for (case in JsonParser.parseString(File(arguments[1]).readText()).asJsonArray) {
        val result = runCatching {
            val model = decode(case.asJsonObject)
            mapOf("body" to model, "classes" to (model as? Turn)?.let(::classes))
        }.getOrElse { mapOf("error" to it.toString()) }
        System.out.write((gson.toJson(result) + "\n").toByteArray())
    }
}
