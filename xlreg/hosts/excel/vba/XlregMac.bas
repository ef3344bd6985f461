Option Explicit
Option Private Module

' Excel for Mac has no COM. A script outside its sandbox runs Python once for each request,
' which goes and returns in a file. The file is binary, as mac.py describes, because VBA's
' text holds only 15 digits of a number, and follows the locale and the code page.

#If Mac Then
Private Const TAG_EMPTY As Byte = 0
Private Const TAG_NUMBER As Byte = 1
Private Const TAG_TEXT As Byte = 2
Private Const TAG_FALSE As Byte = 3
Private Const TAG_TRUE As Byte = 4
Private Const TAG_ERROR As Byte = 5
Private Const TAG_LIST As Byte = 6

' How Python names a folder that it may use, when macOS keeps it out of Excel's.
Private Const ELSEWHERE As String = "@ELSEWHERE@"

Private channel As Integer
Private folder As String

Public Function Exchange(request As Variant) As Variant
    Dim outcome As String, reply As Variant, offered As String
    ' HOME is Excel's own container, where it needs no one's leave to write.
    If folder = "" Then folder = Environ("HOME")
    outcome = Sent(request, reply)
    If Left$(outcome, Len(ELSEWHERE)) = ELSEWHERE Then
        offered = Mid$(outcome, Len(ELSEWHERE) + 1)
        ' Excel asks the user once, and remembers.
        If Not GrantAccessToMultipleFiles(Array(offered)) Then
            Refuse "macOS keeps Python out of Excel's folder, so Excel must use " & offered & _
                ". Try again, and click Grant Access."
        End If
        folder = offered
        outcome = Sent(request, reply)
    End If
    If outcome <> "answered" Then Refuse outcome
    Exchange = reply
End Function

' "answered", or why not.
Private Function Sent(request As Variant, reply As Variant) As String
    Dim messagePath As String, outcome As String
    messagePath = folder & "/xlreg-message"
    On Error GoTo failed
    channel = FreeFile
    ' Output makes the file, and empties one that a crash left behind.
    Open messagePath For Output Access Write As #channel
    Close #channel
    Open messagePath For Binary Access Write As #channel
    PutValue request
    Close #channel
    outcome = AppleScriptTask("@SCRIPT_FILE@", "runPython", messagePath)
    If outcome = "answered" Then
        Open messagePath For Binary Access Read As #channel
        reply = GetValue()
    End If
finish:
    On Error Resume Next
    Close #channel
    Kill messagePath
    Sent = outcome
    Exit Function
failed:
    outcome = Err.Description
    Resume finish
End Function

' AppleScriptTask waits for the script to end, so there is no progress to show.
Public Function AskPatiently(request As Variant) As Variant
    AskPatiently = Ask(request)
End Function

Private Sub PutValue(item As Variant)
    Dim number As Double
    If IsArray(item) Then
        PutArray item
        Exit Sub
    End If
    Select Case VarType(item)
        Case vbEmpty, vbNull
            PutTag TAG_EMPTY
        Case vbString
            PutText item
        Case vbBoolean
            If item Then PutTag TAG_TRUE Else PutTag TAG_FALSE
        Case vbError
            PutHead TAG_ERROR, CLng(item)
        Case Else
            PutTag TAG_NUMBER
            number = item
            Put #channel, , number
    End Select
End Sub

Private Sub PutArray(items As Variant)
    Dim down As Long, across As Long, isGrid As Boolean
    isGrid = HasColumns(items)
    PutHead TAG_LIST, UBound(items) - LBound(items) + 1
    For down = LBound(items) To UBound(items)
        If isGrid Then
            PutHead TAG_LIST, UBound(items, 2) - LBound(items, 2) + 1
            For across = LBound(items, 2) To UBound(items, 2)
                PutValue items(down, across)
            Next across
        Else
            PutValue items(down)
        End If
    Next down
End Sub

' VBA has no way to count an array's dimensions but to try one.
Private Function HasColumns(items As Variant) As Boolean
    On Error Resume Next
    HasColumns = UBound(items, 2) >= LBound(items, 2)
End Function

Private Sub PutText(ByVal characters As String)
    Dim position As Long, codeUnit As Integer
    PutHead TAG_TEXT, Len(characters)
    For position = 1 To Len(characters)
        codeUnit = AscW(Mid$(characters, position, 1))
        Put #channel, , codeUnit
    Next position
End Sub

Private Sub PutTag(ByVal tag As Byte)
    Put #channel, , tag
End Sub

Private Sub PutHead(ByVal tag As Byte, ByVal size As Long)
    PutTag tag
    Put #channel, , size
End Sub

' Errors in a reply arrive as Longs, as they do over COM.
Private Function GetValue() As Variant
    Dim tag As Byte, number As Double
    Get #channel, , tag
    Select Case tag
        Case TAG_NUMBER
            Get #channel, , number
            GetValue = number
        Case TAG_TEXT
            GetValue = GetText(GetLong())
        Case TAG_FALSE, TAG_TRUE
            GetValue = (tag = TAG_TRUE)
        Case TAG_ERROR
            GetValue = GetLong()
        Case TAG_LIST
            GetValue = GetList(GetLong())
        Case Else
            Refuse "Python's reply is damaged."
    End Select
End Function

Private Function GetLong() As Long
    Dim number As Long
    Get #channel, , number
    GetLong = number
End Function

Private Function GetList(ByVal size As Long) As Variant
    Dim items() As Variant, position As Long
    ReDim items(0 To size - 1)
    For position = 0 To size - 1
        items(position) = GetValue()
    Next position
    GetList = items
End Function

Private Function GetText(ByVal size As Long) As String
    Dim position As Long, codeUnit As Integer, characters As String
    For position = 1 To size
        Get #channel, , codeUnit
        characters = characters & ChrW(codeUnit)
    Next position
    GetText = characters
End Function
#End If
