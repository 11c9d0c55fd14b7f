// Reads and writes through the models of openapi-generator's `dart`. toolchains.py fills in the two lists.
// @dart=2.18
library openapi.api;

import 'dart:convert';
import 'dart:io';

part 'api_helper.dart';
part 'optional.dart';
// MODELS

final decoders = <String, Object? Function(dynamic)>{
  // DECODERS
};

// Stand-ins for what the generated api.dart takes from packages of pub.dev. Decoding and encoding use none of them.
const dynamic _deepEquality = null;
const _delimiters = <String, String>{};
const _dateEpochMarker = 'epoch';
bool _isEpochMarker(String? pattern) => pattern == _dateEpochMarker;
typedef Response = dynamic;

class MultipartFile {}

Object decode(Map<String, dynamic> given) {
  final body = given['body'];
  if (given['member'] == null) {
    return decoders[given['shape']]!(body)!;
  }
  return Submission(step: body['step'], action: GameAction(decoders[given['member']]!(body['action'])!));
}

List<String> classes(Turn any) {
  final dynamic turn = any.actualInstance;
  return [turn, if (turn is! UnknownTurn) turn.view.actualInstance].map((each) => '${each.runtimeType}').toList();
}

void main(List<String> arguments) {
  for (final given in jsonDecode(File(arguments[1]).readAsStringSync())) {
    try {
      final model = decode(given);
      print(jsonEncode({'body': model, 'classes': model is Turn ? classes(model) : null}));
    } catch (error, trace) {
      print(jsonEncode({'error': '$error $trace'}));
    }
  }
}
