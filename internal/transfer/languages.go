package transfer

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The lists in this file have the words of Portuguese, Spanish, French, German, Italian, Dutch, Polish, Turkish,
// Russian, Japanese, Chinese and Korean. They leave out words that often mean something else, such as "destino" and
// "data": a column of destinations is found by its cells anyway, and one that could be the codes is asked about.

// spellings splits a list of names, and adds each without its accents, which table.NormalizeName drops once they are
// characters of their own.
func spellings(list string) []string {
	return slices.Concat(strings.Fields(list), strings.Fields(norm.NFD.String(list)))
}

var (
	translatedDestination = spellings(`url_de_destino link_de_destino url_destino url_longa link_longo url_larga
		enlace_largo url_de_destination url_cible url_longue lien_long ziel_url zieladresse lange_url url_di_destinazione
		url_lungo doel_url docelowy_url hedef_url длинная_ссылка целевой_url 転送先 リンク先 长链接 目标链接 原始链接 원본_url`)
	// translatedCode are the words for "code", which may also be that of a redirect's status.
	translatedCode = spellings(`código codice kod код コード 代码 코드`)
	// translatedShortCode can only mean the code of a link.
	translatedShortCode = spellings(`código_curto código_corto code_court kürzel kurzcode codice_breve korte_code
		krótki_kod kısa_kod короткий_код 短縮コード 短码 단축_코드`)
	// translatedName are the words for "name", which may be a title or a code.
	translatedName = spellings(`nome nombre nom naam nazwa isim имя название 名前 名称 名稱 이름`)
)

// translatedNames has the other fields' names.
var translatedNames = map[field][]string{
	shortField: spellings(`url_curta link_curto link_encurtado url_corta enlace_corto url_courte lien_court kurzlink
		kurz_url link_breve url_breve korte_link krótki_link kısa_link короткая_ссылка 短縮url 短链接 短网址 短網址 단축_url`),
	titleField: slices.Concat(spellings(`título titre titel titolo tytuł başlık заголовок タイトル 标题 標題 제목`),
		translatedName, spellings(`descrição descripción beschreibung descrizione omschrijving beschrijving opis açıklama
		описание 説明 描述 설명`)),
	tagsField: spellings(`etiquetas étiquettes mots_clés schlagwörter schlagworte etichette tagi etiketler теги метки
		タグ 标签 標籤 태그`),
	createdField: spellings(`criado_em data_de_criação creado creado_el fecha_de_creación créé_le date_de_création
		erstellt erstellt_am erstelldatum creato_il data_di_creazione aangemaakt aangemaakt_op utworzono data_utworzenia
		oluşturma_tarihi создано дата_создания 作成日 作成日時 创建时间 创建日期 생성일`),
	startsField: spellings(`válido_desde válido_a_partir_de valide_à_partir_du gültig_ab valido_dal geldig_vanaf ważny_od
		действует_с 開始日 生效时间 시작일`),
	expiresField: spellings(`expira expira_em validade válido_até data_de_expiração caduca caducidad vencimiento
		válido_hasta fecha_de_expiración fecha_de_caducidad expire_le date_d'expiration gültig_bis ablaufdatum scadenza
		data_di_scadenza vervaldatum geldig_tot ważny_do data_wygaśnięcia bitiş_tarihi истекает действует_до 有効期限
		过期时间 만료일`),
	clicksField: spellings(`cliques acessos clics visitas visites klicks aufrufe clic visite kliks kliknięcia tıklama
		клики переходы クリック数 点击量 点击次数 访问量 클릭수`),
	disabledField: spellings(`inativo desativado inactivo desactivado deshabilitado inactif désactivé inaktiv deaktiviert
		inattivo disattivato disabilitato inactief uitgeschakeld nieaktywny wyłączony pasif отключен отключена 無効 禁用
		停用 비활성`),
	enabledField: spellings(`ativo ativa ativado habilitado activo activa activado actif activé aktiv aktiviert attivo
		abilitato actief ingeschakeld aktywny włączony aktif etkin активен активна активно включен 有効 启用 啟用 활성`),
	bannedField: spellings(`bloqueado banido bloqué gesperrt bloccato geblokkeerd zablokowany engellendi заблокирован
		封禁 차단됨`),
	deletedField: spellings(`excluído apagado eliminado borrado supprimé gelöscht eliminato verwijderd usunięty silindi
		удален удалён 削除済み 已删除 삭제됨`),
	statusField: spellings(`situação estado statut état zustand stato durum статус состояние 状態 ステータス 状态 狀態 상태`),
	passwordField: spellings(`senha contraseña mot_de_passe passwort kennwort wachtwoord hasło şifre
		пароль パスワード 密码 비밀번호`),
	visibilityField: spellings(`privado privé privat privato prywatny gizli приватная 非公開 私有 비공개`),
}

// withTranslatedNames adds translatedNames after each field's English names.
func withTranslatedNames(names [][]string) [][]string {
	for f, more := range translatedNames {
		names[f] = slices.Concat(names[f], more)
	}
	return names
}

// Yes and no, and what a spreadsheet in each language writes for true and false.
var (
	translatedYes = strings.Fields(`sim sí si sì oui ja tak evet да はい 是 예 verdadeiro verdadero vrai wahr vero waar
		prawda doğru истина`)
	translatedNo = strings.Fields(`não nao non nein nee nie hayır hayir нет いいえ 否 아니요 아니오 falso faux falsch onwaar
		fałsz yanlış ложь`)
	// yesInitials are for a column of flags only. As a status, S may stand for suspended.
	yesInitials = []string{"s", "j"}
)
