<?xml version="1.0" encoding="UTF-8"?>
<!-- The tokens of a page's text view. Every character belongs to one. The patterns go into transducers' conditions,
     so each must mean the same to Python and to RE2: no look-around, and no \w, \d or \s. -->
<tokens>
  <class name="tag" pattern="&lt;[^>]*>">
    <class name="end tag" pattern="&lt;/[^>]*>"/>
    <class name="start tag" pattern="&lt;[^/>][^>]*>"/>
  </class>
  <class name="space" pattern=" "/>
  <class name="number" pattern="[0-9]+(?:[.,][0-9]+)*">
    <class name="integer" pattern="[0-9]+"/>
  </class>
  <class name="word" pattern="[A-Za-z&#xC0;-&#x1FFF;&#x3040;-&#xD7A3;]+">
    <class name="upper case" pattern="[A-Z&#xC0;-&#xDE;&#x410;-&#x42F;]+"/>
    <class name="capitalised" pattern="[A-Z&#xC0;-&#xDE;&#x410;-&#x42F;][A-Za-z&#xC0;-&#x1FFF;]+"/>
    <class name="lower case" pattern="[a-z&#xDF;-&#xFF;&#x430;-&#x44F;]+"/>
  </class>
  <class name="symbol" pattern="[^ &lt;0-9A-Za-z&#xC0;-&#x1FFF;&#x3040;-&#xD7A3;]">
    <class name="currency" pattern="[$&#xA2;-&#xA5;&#x20A0;-&#x20C0;]"/>
    <class name="punctuation" pattern="[!,.:;?]"/>
  </class>
</tokens>
