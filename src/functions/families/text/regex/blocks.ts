// The blocks of Unicode 15, which JavaScript has no table of, by the names that Java's Character.UnicodeBlock has.

/** The code point at which each block starts. It ends where the next entry starts; one with no name is a gap. */
const STARTS = `
  0000:BasicLatin 0080:Latin1Supplement 0100:LatinExtendedA 0180:LatinExtendedB 0250:IpaExtensions
  02B0:SpacingModifierLetters 0300:CombiningDiacriticalMarks 0370:Greek 0400:Cyrillic 0500:CyrillicSupplementary
  0530:Armenian 0590:Hebrew 0600:Arabic 0700:Syriac 0750:ArabicSupplement 0780:Thaana 07C0:Nko 0800:Samaritan
  0840:Mandaic 0860:SyriacSupplement 0870:ArabicExtendedB 08A0:ArabicExtendedA 0900:Devanagari 0980:Bengali
  0A00:Gurmukhi 0A80:Gujarati 0B00:Oriya 0B80:Tamil 0C00:Telugu 0C80:Kannada 0D00:Malayalam 0D80:Sinhala 0E00:Thai
  0E80:Lao 0F00:Tibetan 1000:Myanmar 10A0:Georgian 1100:HangulJamo 1200:Ethiopic 1380:EthiopicSupplement 13A0:Cherokee
  1400:UnifiedCanadianAboriginalSyllabics 1680:Ogham 16A0:Runic 1700:Tagalog 1720:Hanunoo 1740:Buhid 1760:Tagbanwa
  1780:Khmer 1800:Mongolian 18B0:UnifiedCanadianAboriginalSyllabicsExtended 1900:Limbu 1950:TaiLe 1980:NewTaiLue
  19E0:KhmerSymbols 1A00:Buginese 1A20:TaiTham 1AB0:CombiningDiacriticalMarksExtended 1B00:Balinese 1B80:Sundanese
  1BC0:Batak 1C00:Lepcha 1C50:OlChiki 1C80:CyrillicExtendedC 1C90:GeorgianExtended 1CC0:SundaneseSupplement
  1CD0:VedicExtensions 1D00:PhoneticExtensions 1D80:PhoneticExtensionsSupplement
  1DC0:CombiningDiacriticalMarksSupplement 1E00:LatinExtendedAdditional 1F00:GreekExtended 2000:GeneralPunctuation
  2070:SuperscriptsAndSubscripts 20A0:CurrencySymbols 20D0:CombiningMarksForSymbols 2100:LetterlikeSymbols
  2150:NumberForms 2190:Arrows 2200:MathematicalOperators 2300:MiscellaneousTechnical 2400:ControlPictures
  2440:OpticalCharacterRecognition 2460:EnclosedAlphanumerics 2500:BoxDrawing 2580:BlockElements 25A0:GeometricShapes
  2600:MiscellaneousSymbols 2700:Dingbats 27C0:MiscellaneousMathematicalSymbolsA 27F0:SupplementalArrowsA
  2800:BraillePatterns 2900:SupplementalArrowsB 2980:MiscellaneousMathematicalSymbolsB
  2A00:SupplementalMathematicalOperators 2B00:MiscellaneousSymbolsAndArrows 2C00:Glagolitic 2C60:LatinExtendedC
  2C80:Coptic 2D00:GeorgianSupplement 2D30:Tifinagh 2D80:EthiopicExtended 2DE0:CyrillicExtendedA
  2E00:SupplementalPunctuation 2E80:CjkRadicalsSupplement 2F00:KangxiRadicals 2FE0:
  2FF0:IdeographicDescriptionCharacters 3000:CjkSymbolsAndPunctuation 3040:Hiragana 30A0:Katakana 3100:Bopomofo
  3130:HangulCompatibilityJamo 3190:Kanbun 31A0:BopomofoExtended 31C0:CjkStrokes 31F0:KatakanaPhoneticExtensions
  3200:EnclosedCjkLettersAndMonths 3300:CjkCompatibility 3400:CjkUnifiedIdeographsExtensionA
  4DC0:YijingHexagramSymbols 4E00:CjkUnifiedIdeographs A000:YiSyllables A490:YiRadicals A4D0:Lisu A500:Vai
  A640:CyrillicExtendedB A6A0:Bamum A700:ModifierToneLetters A720:LatinExtendedD A800:SylotiNagri
  A830:CommonIndicNumberForms A840:PhagsPa A880:Saurashtra A8E0:DevanagariExtended A900:KayahLi A930:Rejang
  A960:HangulJamoExtendedA A980:Javanese A9E0:MyanmarExtendedB AA00:Cham AA60:MyanmarExtendedA AA80:TaiViet
  AAE0:MeeteiMayekExtensions AB00:EthiopicExtendedA AB30:LatinExtendedE AB70:CherokeeSupplement ABC0:MeeteiMayek
  AC00:HangulSyllables D7B0:HangulJamoExtendedB D800:HighSurrogates DB80:HighPrivateUseSurrogates DC00:LowSurrogates
  E000:PrivateUseArea F900:CjkCompatibilityIdeographs FB00:AlphabeticPresentationForms FB50:ArabicPresentationFormsA
  FE00:VariationSelectors FE10:VerticalForms FE20:CombiningHalfMarks FE30:CjkCompatibilityForms FE50:SmallFormVariants
  FE70:ArabicPresentationFormsB FF00:HalfwidthAndFullwidthForms FFF0:Specials 10000:LinearBSyllabary
  10080:LinearBIdeograms 10100:AegeanNumbers 10140:AncientGreekNumbers 10190:AncientSymbols 101D0:PhaistosDisc 10200:
  10280:Lycian 102A0:Carian 102E0:CopticEpactNumbers 10300:OldItalic 10330:Gothic 10350:OldPermic 10380:Ugaritic
  103A0:OldPersian 103E0: 10400:Deseret 10450:Shavian 10480:Osmanya 104B0:Osage 10500:Elbasan 10530:CaucasianAlbanian
  10570:Vithkuqi 105C0: 10600:LinearA 10780:LatinExtendedF 107C0: 10800:CypriotSyllabary 10840:ImperialAramaic
  10860:Palmyrene 10880:Nabataean 108B0: 108E0:Hatran 10900:Phoenician 10920:Lydian 10940: 10980:MeroiticHieroglyphs
  109A0:MeroiticCursive 10A00:Kharoshthi 10A60:OldSouthArabian 10A80:OldNorthArabian 10AA0: 10AC0:Manichaean
  10B00:Avestan 10B40:InscriptionalParthian 10B60:InscriptionalPahlavi 10B80:PsalterPahlavi 10BB0: 10C00:OldTurkic
  10C50: 10C80:OldHungarian 10D00:HanifiRohingya 10D40: 10E60:RumiNumeralSymbols 10E80:Yezidi 10EC0:ArabicExtendedC
  10F00:OldSogdian 10F30:Sogdian 10F70:OldUyghur 10FB0:Chorasmian 10FE0:Elymaic 11000:Brahmi 11080:Kaithi
  110D0:SoraSompeng 11100:Chakma 11150:Mahajani 11180:Sharada 111E0:SinhalaArchaicNumbers 11200:Khojki 11250:
  11280:Multani 112B0:Khudawadi 11300:Grantha 11380: 11400:Newa 11480:Tirhuta 114E0: 11580:Siddham 11600:Modi
  11660:MongolianSupplement 11680:Takri 116D0: 11700:Ahom 11750: 11800:Dogra 11850: 118A0:WarangCiti 11900:DivesAkuru
  11960: 119A0:Nandinagari 11A00:ZanabazarSquare 11A50:Soyombo 11AB0:UnifiedCanadianAboriginalSyllabicsExtendedA
  11AC0:PauCinHau 11B00:DevanagariExtendedA 11B60: 11C00:Bhaiksuki 11C70:Marchen 11CC0: 11D00:MasaramGondi
  11D60:GunjalaGondi 11DB0: 11EE0:Makasar 11F00:Kawi 11F60: 11FB0:LisuSupplement 11FC0:TamilSupplement 12000:Cuneiform
  12400:CuneiformNumbersAndPunctuation 12480:EarlyDynasticCuneiform 12550: 12F90:CyproMinoan 13000:EgyptianHieroglyphs
  13430:EgyptianHieroglyphFormatControls 13460: 14400:AnatolianHieroglyphs 14680: 16800:BamumSupplement 16A40:Mro
  16A70:Tangsa 16AD0:BassaVah 16B00:PahawhHmong 16B90: 16E40:Medefaidrin 16EA0: 16F00:Miao 16FA0:
  16FE0:IdeographicSymbolsAndPunctuation 17000:Tangut 18800:TangutComponents 18B00:KhitanSmallScript
  18D00:TangutSupplement 18D80: 1AFF0:KanaExtendedB 1B000:KanaSupplement 1B100:KanaExtendedA 1B130:SmallKanaExtension
  1B170:Nushu 1B300: 1BC00:Duployan 1BCA0:ShorthandFormatControls 1BCB0: 1CF00:ZnamennyMusicalNotation 1CFD0:
  1D000:ByzantineMusicalSymbols 1D100:MusicalSymbols 1D200:AncientGreekMusicalNotation 1D250: 1D2C0:KaktovikNumerals
  1D2E0:MayanNumerals 1D300:TaiXuanJingSymbols 1D360:CountingRodNumerals 1D380: 1D400:MathematicalAlphanumericSymbols
  1D800:SuttonSignwriting 1DAB0: 1DF00:LatinExtendedG 1E000:GlagoliticSupplement 1E030:CyrillicExtendedD 1E090:
  1E100:NyiakengPuachueHmong 1E150: 1E290:Toto 1E2C0:Wancho 1E300: 1E4D0:NagMundari 1E500: 1E7E0:EthiopicExtendedB
  1E800:MendeKikakui 1E8E0: 1E900:Adlam 1E960: 1EC70:IndicSiyaqNumbers 1ECC0: 1ED00:OttomanSiyaqNumbers 1ED50:
  1EE00:ArabicMathematicalAlphabeticSymbols 1EF00: 1F000:MahjongTiles 1F030:DominoTiles 1F0A0:PlayingCards
  1F100:EnclosedAlphanumericSupplement 1F200:EnclosedIdeographicSupplement 1F300:MiscellaneousSymbolsAndPictographs
  1F600:Emoticons 1F650:OrnamentalDingbats 1F680:TransportAndMapSymbols 1F700:AlchemicalSymbols
  1F780:GeometricShapesExtended 1F800:SupplementalArrowsC 1F900:SupplementalSymbolsAndPictographs 1FA00:ChessSymbols
  1FA70:SymbolsAndPictographsExtendedA 1FB00:SymbolsForLegacyComputing 1FC00: 20000:CjkUnifiedIdeographsExtensionB
  2A6E0: 2A700:CjkUnifiedIdeographsExtensionC 2B740:CjkUnifiedIdeographsExtensionD
  2B820:CjkUnifiedIdeographsExtensionE 2CEB0:CjkUnifiedIdeographsExtensionF 2EBF0:
  2F800:CjkCompatibilityIdeographsSupplement 2FA20: 30000:CjkUnifiedIdeographsExtensionG
  31350:CjkUnifiedIdeographsExtensionH 323B0: E0000:Tags E0080: E0100:VariationSelectorsSupplement E01F0:
  F0000:SupplementaryPrivateUseAreaA 100000:SupplementaryPrivateUseAreaB 110000:`;

/** Unicode's names for the blocks that Java knows by older ones. */
const RENAMED = new Map([
  ['greekandcoptic', 'greek'],
  ['cyrillicsupplement', 'cyrillicsupplementary'],
  ['combiningdiacriticalmarksforsymbols', 'combiningmarksforsymbols'],
]);

/** The first and last code point of a block, whose name may have any case, spaces, hyphens and underscores. */
export function blockRange(name: string): readonly [first: number, last: number] | undefined {
  const bare = name.toLowerCase().replace(/[^a-z\d]/g, '');
  const [, start, next] = new RegExp(`(\\w+):${RENAMED.get(bare) ?? bare}\\s+(\\w+):`, 'i').exec(STARTS) ?? [];
  return bare && start && next ? [parseInt(start, 16), parseInt(next, 16) - 1] : undefined;
}
